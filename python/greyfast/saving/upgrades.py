"""The steps from each format to the next. Each rewrites a tree in place."""

from greyfast.record import Tree


def to_format_2(tree: Tree) -> None:
    _keep_exact_calendars(tree)
    for model in [tree.get("fallback"), *(fit["model"] for fit in tree.get("fits", ()))]:
        _add_autogrey_options(model)


def _add_autogrey_options(model: object) -> None:
    """An AutoGrey, which may be a part of another model, forecasts by today's defaults."""
    if isinstance(model, dict):
        if model["name"] == "AutoGrey":
            model["options"].update(network=True, bounds=None)
        for option in model["options"].values():
            _add_autogrey_options(option)


def _keep_exact_calendars(tree: Tree) -> None:
    """Format 1 matched calendars exactly, and what a model learnt holds only on those positions.

    AutoGrey has learnt nothing, so a fit of that alone is read by today's rules.
    """
    if not (times := tree.get("readings", {}).get("times")):
        return
    exact = any(fit["model"]["name"] != "AutoGrey" or fit["rescued"] for fit in tree["fits"])
    times.update(sparse=False, exact=exact, rounded=tree["kind"] == "table" and not exact)
    if times["freq"]:
        times["freq"]["firm"] = True
