"""The steps from each format to the next. Each rewrites a tree in place."""

from greyfast.record import Tree


def keep_exact_calendars(tree: Tree) -> None:
    """Format 1 matched calendars exactly, and what a model learnt holds only on those positions.

    AutoGrey has learnt nothing, so a fit of that alone is read by today's rules.
    """
    if not (times := tree.get("readings", {}).get("times")):
        return
    exact = any(fit["model"]["name"] != "AutoGrey" or fit["rescued"] for fit in tree["fits"])
    times.update(sparse=False, exact=exact, rounded=tree["kind"] == "table" and not exact)
    if times["freq"]:
        times["freq"]["firm"] = True
