"""The default follows its definition, keeps exact curves exact, and takes its options."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import greyfast as gf
from greyfast.kernels import autogrey as kernels
from greyfast.panel import Panel

pytestmark = pytest.mark.usefixtures("engine")

AUTO, PLAIN = gf.AutoGrey(), gf.AutoGrey(network=False)
T = np.arange(60.0)
either_way = pytest.mark.parametrize("network", [True, False])


def faded_mean(values, decay):
    return np.average(values, weights=decay ** np.arange(len(values))[::-1])


def grey_slope(background, rises, low, high):
    """Minus GM(1,1)'s coefficient a, by weighted least squares."""
    weights = np.sqrt(0.85 ** np.arange(len(rises))[::-1])
    return np.clip(
        np.polyfit(background, rises, 1, w=weights)[0] if len(rises) > 1 else 0, low, high
    )


def members(x, h):
    """Each member's forecast from its definition, with none of the kernel's running sums."""
    steps, rises, last = np.arange(1, h + 1), np.diff(x), x[-1]
    drift, age = rises.mean(), faded_mean(np.arange(len(x))[::-1], 0.85)
    growth, middles = grey_slope(np.cumsum(x)[1:] - x[1:] / 2, x[1:], -1, 1), (x[1:] + x[:-1]) / 2

    def bent(low, high):
        slope = grey_slope(middles, rises, low, high)
        rise = faded_mean(rises, 0.85) + slope * (last - faded_mean(middles, 0.85))
        return last + rise / (1 - slope / 2) * np.cumsum(((2 + slope) / (2 - slope)) ** (steps - 1))

    times, mean = np.arange(len(x)), faded_mean(x, 0.98)
    line = np.polyfit(times, x, 1, w=np.sqrt(0.98 ** times[::-1]))
    return np.array(
        [
            last + 0 * steps,
            faded_mean(x, 0.85) + 0 * steps,
            last + drift * steps,
            faded_mean(x, 0.85) + drift * (age + steps),
            last + faded_mean(rises, 0.5) * np.cumsum(0.9**steps),
            last + rises[-1] * steps,
            last * ((2 + growth) / (2 - growth)) ** steps,
            bent(-2, 0),
            bent(0, 1),
            mean + 0 * steps,
            mean + (last - mean) * 0.8**steps,
            np.polyval(line, times[-1] + steps),
        ]
    )


def weights_of(x):
    n = len(x)
    errors = sum(
        0.9 ** (n - origin - step) * abs(x[origin + step - 1] - members(x[:origin], step)[:, -1])
        for origin in range(3, n)
        for step in (1, 2)
        if origin + step <= n
    )
    errors[[2, 3, 4, 5, 6, 7, 8, 11]] *= np.array([1, 1, 1.25, 2, 3, 1, 3, 1]) * (
        1 + 2.0 ** (6 - n)
    )
    merits = errors**-3 * (np.arange(12) < (12 if n >= 16 else 9))
    return merits / merits.sum()


@pytest.mark.parametrize("n", [4, 5, 9, 14, 30])
@pytest.mark.parametrize("seed", range(4))
def test_the_ensemble_follows_its_definition(n, seed):
    x = 100 + np.cumsum(np.random.default_rng(seed).normal(3 - 6 * (seed % 2), 2, n))
    fit, weights = PLAIN.fit(x), weights_of(x)
    assert_allclose([v for name, v in fit.params.items() if "weight" in name], weights, 1e-7)
    if n < 15:  # a longer series has its means run too
        assert_allclose(fit.predict(2), weights @ members(x, 2), 1e-10)


def test_fitted_values_are_the_ensembles_forecasts_one_step_ahead():
    x = 50 + np.cumsum(np.random.default_rng(0).normal(3, 3, 12))
    expected = PLAIN.forecast([x[:n] for n in range(1, 12)], 1)[:, 0]
    assert_allclose(AUTO.fit(x).fitted, [np.nan, *expected], 1e-12)


def network_by_hand(lesson):
    """The shift and the 80% bounds in spreads, in double precision and with plain NumPy."""

    def squash(x):
        size = 1 + np.minimum(abs(x), 1023)
        whole = np.floor(np.log2(size))
        return np.sign(x) * (whole + size / 2**whole - 1)

    shapes = [(91, 60), (61, 60), (61, 36), (46, 36), (37, 36), (37, 48)]
    parts = np.split(kernels.trained_weights(), np.cumsum(np.prod(shapes, axis=1))[:-1])
    first, second, code, reading, third, out = map(np.reshape, parts, shapes)
    hidden, cues = squash(lesson[:90]), squash(lesson[90:136])
    for layer in first, second:
        hidden = np.maximum(np.append(hidden, 1) @ layer, 0)
    hidden = np.maximum(np.append(hidden, 1) @ code + cues @ reading, 0)
    answer = np.append(np.maximum(np.append(hidden, 1) @ third, 0), 1) @ out
    shift = answer[8] + answer[9:] @ cues[np.r_[3:18, 20:32, 34:46]]
    below, above = np.exp(np.arcsinh(answer[:8])).reshape(2, 4)[:, :2] @ np.log([2, 2.5])
    return np.array([shift, shift - below, shift + above])


@pytest.mark.parametrize("cycles", [[0, 0, 0], [12, 0, 0], [7, 30.5, 0]])
def test_the_network_follows_its_definition(cycles):
    if not gf.info()["available_simd"]:
        pytest.skip("only the compiled core shows the network's inputs")
    t = np.arange(130)
    y = 100 + t / 5 + 5 * np.sin(t * np.pi / 6) + np.random.default_rng(0).normal(0, 2, 130)
    with gf.config(engine="cpp"):
        history = kernels.History(Panel.from_matrix(y[None]), np.array([cycles], float))
        (lesson,) = kernels.lessons(history, np.array([5]), 142)
    centre, spread = lesson[136:138]
    found = gf.AutoGrey([c for c in cycles if c] or 1).forecast(y, 6, level=80)
    assert_allclose(np.array(found)[:, 5], centre + spread * network_by_hand(lesson), 1e-6)


def test_the_weights_are_small():
    assert kernels.trained_weights().nbytes < 200_000


CLEAN = {
    "constant": 7 + 0 * T,
    "line": 3 + 2 * T,
    "line through zero": 4 - T,
    "exponential": 100 * 1.3**T,
    "decay": 100 * 0.8**T,
    "settlement": 80 * (1 - np.exp(-0.2 * T)),
    "heave below zero": -5 - 30 * np.exp(-0.3 * T),
    "creep to failure": 100 + 1.25**T,
}


@either_way
@pytest.mark.parametrize("n", [5, 8, 25])
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("name", CLEAN)
def test_clean_curves_are_continued(name, sign, n, network):
    y = sign * CLEAN[name]
    for found in gf.AutoGrey(network=network).forecast(y[:n], 6, level=80):
        assert_allclose(found, y[n : n + 6], 1e-8, 1e-9)


@either_way
def test_noisy_growth_and_settlement_beat_drift(network):
    random, model = np.random.default_rng(0), gf.AutoGrey(network=network)
    for curve, noise in (1.2 ** T[:18], 0.01), (1 - np.exp(-0.2 * (T[:18] + 1)), 0.005):
        y = curve * random.normal(1, noise, (200, 18))
        ours, drift = (abs(m.forecast(y[:, :12]) - curve[12:]).mean() for m in (model, gf.Drift()))
        assert ours < 0.25 * drift


def test_the_final_value_of_a_settling_series():
    assert AUTO.fit(CLEAN["settlement"][:10]).limit == pytest.approx(80)
    assert np.isnan(AUTO.fit([CLEAN["line"][:10], CLEAN["exponential"][:10]]).limit).all()
    assert AUTO.fit([3, 3, 3]).limit == 3


def test_one_to_three_readings():
    y = [[5], [np.nan, -2, np.nan], [1, 3], [1, 2, 3]]
    assert_allclose(AUTO.forecast(y, 2), [[5, 5], [-2, -2], [3, 3], [4, 5]])


@pytest.mark.filterwarnings("ignore::greyfast.ForecastWarning")
@pytest.mark.parametrize("y", [[0.1, 0.1, 0.1, 0.1, 9], [1.3, -0.4, 0.7, -1.7, 2.1, -1.9]])
def test_it_stays_near_data_that_make_grey_models_explode(y):
    assert abs(AUTO.forecast(y, 6)).max() < 1.5 * np.abs(y).max()


def test_growth_is_bounded_but_a_line_is_not():
    assert AUTO.forecast(2 ** T[:8], 50).max() == pytest.approx(10 * 2**7)
    assert AUTO.forecast(T[:8], 1000)[-1] == pytest.approx(1007)


FINITE = st.floats(allow_nan=False, allow_infinity=False) | st.sampled_from([0.0, 1.0, 2.0])
ANY_SERIES = st.lists(st.lists(FINITE, min_size=1, max_size=20), min_size=1)


@pytest.mark.filterwarnings("ignore::greyfast.ForecastWarning")
@given(y=ANY_SERIES, season=st.sampled_from([1, 2, 2.5, 3, 4, 5, (2, 6)]), network=st.booleans())
def test_it_forecasts_any_finite_series_within_bounds(y, season, network):
    forecast, lower, upper = gf.AutoGrey(season, network=network).forecast(y, 6, level=95)
    assert np.isfinite([forecast, lower, upper]).all()
    assert ((lower <= forecast) & (forecast <= upper)).all()
    for series, ahead in zip(y, forecast, strict=True):
        assert abs(ahead).max() / 10.001 <= np.abs(series).max()
        if 0 in series[1:-1] and len(series) < 5:  # it has rested on 0, and that is no blunder
            assert min(series) < 0 or ahead.min() >= 0
            assert max(series) > 0 or ahead.max() <= 0


def varied_series(count, n):
    """Trends, walks and seasons, on either side of 0 and across it, some with a blunder."""
    random, t = np.random.default_rng(n), np.arange(n)
    sizes = random.normal(size=(5, count, 1))
    noise = random.normal(size=(2, count, n))
    y = 30 * sizes[0] + sizes[1] * t + sizes[2] * noise[0].cumsum(axis=1) + sizes[3] * noise[1]
    y += 5 * sizes[4] * np.sin(t * np.pi / 6)
    y[np.arange(0, count, 5), random.integers(n, size=count // 5)] += 300
    return y


@pytest.mark.filterwarnings("ignore::greyfast.ForecastWarning")
@either_way
@pytest.mark.parametrize(("n", "season"), [(4, 1), (9, 1), (40, 12), (130, (12, 24.5))])
def test_the_sign_the_neighbours_the_horizon_and_the_engine_change_nothing(n, season, network):
    y, model = varied_series(50, n), gf.AutoGrey(season, network=network)
    forecast, lower, upper = model.forecast(y, 14, level=80)
    assert_allclose(
        model.forecast(-3 * y, 14, level=80), -3 * np.array([forecast, upper, lower]), 1e-5
    )
    assert_array_equal(model.forecast(y[::-3], 14), forecast[::-3])
    assert_array_equal(model.forecast(y, 4, level=[50, 80])[2][1], upper[:, :4])
    with gf.config(engine="numba"):
        assert_allclose(model.forecast(y, 14, level=80), [forecast, lower, upper], 1e-5, 1e-4)


@pytest.mark.filterwarnings("ignore::greyfast.ForecastWarning")
@either_way
@pytest.mark.parametrize("t", [None, np.cumsum(np.random.default_rng(0).uniform(1, 3, 30))])
def test_bands_are_nested_at_any_levels(t, network):
    model, levels = gf.AutoGrey(network=network), [1, 20, 50, 66.6, 80, 90, 95, 99, 99.99]
    forecast, lower, upper = model.forecast(varied_series(50, 30), 8, t=t, level=levels)
    assert (np.diff([*lower[::-1], forecast, *upper], axis=0) >= 0).all()
    assert (upper[-1] > upper[-2]).mean() > 0.9


def test_only_the_recent_part_of_a_very_long_series_counts():
    y = np.random.default_rng(0).normal(size=6000).cumsum()
    assert_array_equal(AUTO.forecast(y), AUTO.forecast(y[-4096:]))
    assert np.isfinite(AUTO.fit(y).fitted[1:]).all()
    with pytest.raises(ValueError, match="infinite"):
        AUTO.forecast(np.append(np.inf, y))


@either_way
@pytest.mark.parametrize("season", [2, 4, 7, 12, 24])
@pytest.mark.parametrize("cycles", [2, 4.5])
def test_a_clean_season_is_continued(season, cycles, network):
    t, n = np.arange(6 * season), int(cycles * season)
    pattern = np.random.default_rng(season).uniform(-1, 1, season)
    pattern = (pattern - pattern.mean())[t % season]
    added, scaled = t - 2.5 + 20 * pattern, (100 + t) * (1 + pattern / 4)
    fit = gf.AutoGrey(season, network=network).fit([added[:n], scaled[:n]])
    assert_allclose(fit.predict(season), np.array([added, scaled])[:, n : n + season], 0.03, 1e-9)
    assert_array_equal(fit.params["season_length"], season)


@either_way
@pytest.mark.parametrize("seasons", [[30.44], [4.35], [7, 52.18], [60.5, 5]])
def test_fractional_seasons_and_several_at_once(seasons, network):
    t = np.arange(330)
    y = 50 + t / 20 + sum(8 * np.sin(2 * np.pi * t / season + 1) for season in seasons)
    fit = gf.AutoGrey(seasons, network=network).fit(
        y[:270] + np.random.default_rng(0).normal(0, 0.3, 270)
    )
    assert abs(fit.predict(60) - y[270:]).mean() < 0.6
    assert [fit.params["season_length"], fit.params["season_length_2"]] == [*sorted(seasons), 1][:2]


def test_a_smooth_curve_gets_no_season():
    fit = gf.AutoGrey(12).fit([1.05 ** T[:30], CLEAN["settlement"][:30]])
    assert_array_equal(fit.params["season_length"], 1)
    assert_allclose(fit.predict(6), [1.05 ** T[30:36], CLEAN["settlement"][30:36]], 1e-8)


@pytest.mark.parametrize("before", [18, 54])
def test_one_jump_makes_no_season(before):
    forecast = gf.AutoGrey(12).forecast([100] * before + [200] * 6, 12)
    assert abs(np.diff(forecast)).max() < 5


@either_way
def test_a_season_that_has_died_away_is_dropped(network):
    t = np.arange(120)
    y = 50 + 10 * np.sin(t * np.pi / 6) * (t < 84) + np.random.default_rng(0).normal(0, 0.2, 120)
    assert np.ptp(gf.AutoGrey(12, network=network).forecast(y, 12)) < 1.5


@either_way
def test_missing_readings_do_not_blur_a_season(network):
    random, week = np.random.default_rng(0), np.array([100, 100, 100, 100, 150, 300, 20.0])
    y = np.where(random.random((30, 140)) < 0.4, np.nan, np.tile(week, 20))
    assert abs(gf.AutoGrey(7, network=network).forecast(y, 7) - week).mean() < 5


CALENDARS = {"MS": 12, "ME": 12, "2MS": 6, "QS": 4, "YS": 1, "D": 7, "B": 5, "h": 24, "30min": 48}
CALENDARS |= {"W": 365.25 / 7, "11D": 365.25 / 11, "8h": (3, 21)}


def test_each_series_takes_its_season_from_its_calendar():
    random = np.random.default_rng(0)
    t = [pd.date_range("1990", periods=110, freq=freq).to_numpy() for freq in CALENDARS]
    lengths = [np.ravel(each)[0] for each in CALENDARS.values()]
    y = [9 + 3 * np.cos(2 * np.pi * np.arange(110) / m) + random.random(110) for m in lengths]
    fit = AUTO.fit(y, t=t)
    assert_allclose(fit.params["season_length"], lengths)
    told = [gf.AutoGrey(m).forecast(each) for m, each in zip(CALENDARS.values(), y, strict=True)]
    assert_allclose(fit.predict(), told, 1e-6)
    assert_array_equal(AUTO.forecast(y, t=t), fit.predict())
    assert_array_equal(gf.AutoGrey(1).forecast(y, t=t), AUTO.forecast(y))


@either_way
def test_irregular_surveys_show_their_year(network):
    random = np.random.default_rng(0)
    days = np.cumsum(random.integers(8, 40, 75))
    y, t = 20 + 5 * np.sin(2 * np.pi * days / 365.25), np.datetime64("2020-01-01") + days
    noisy = y[:60] + random.normal(0, 0.3, 60)
    forecast = gf.AutoGrey(network=network).forecast(noisy, t=t[:60], at=t[60:])
    assert abs(forecast - y[60:]).mean() < 0.7


@either_way
def test_bounds_set_or_lift_the_range(network):
    def forecast(y, bounds, **when):
        return np.array(gf.AutoGrey(network=network, bounds=bounds).forecast(y, level=95, **when))

    share = [0.7, 0.735, 0.768, 0.804, 0.835, 0.87, 0.902, 0.938, 0.97]
    assert forecast(share, None)[0, -1] > 1.1
    assert_array_equal(forecast(share, (0, 1))[0, 1:], 1)
    for when in {}, {"t": T[:9] ** 1.1, "at": [10, 10.4, 11.5, 20]}:
        assert forecast(share, (0, 1), **when).max() == 1
        assert forecast(np.negative(share), [-1, None], **when).min() == -1
    counts = [21, 19, 14, 13, 8, 7, 4, 1]
    assert forecast(counts, None).min() == 0
    assert forecast(counts, (-np.inf, np.inf))[0, -1] < -3
    assert forecast(10 - 1.5 * T[:7], (0, None)).min() == 0
    assert_allclose(forecast(2 ** T[:8], (None, None))[0], 2 ** T[8:14], 1e-8)


@pytest.mark.parametrize(
    "options",
    [
        *({"season_length": bad} for bad in [0, 1.5, "12", [], [2, 3, 4, 5], np.nan, 1e6]),
        *({"bounds": bad} for bad in [0, (1, 0), (0, 1, 2), ("0", 1), (np.nan, 1), (np.inf, None)]),
        {"network": "no"},
    ],
    ids=str,
)
def test_a_bad_option_is_refused(options):
    with pytest.raises((TypeError, ValueError), match=next(iter(options))):
        gf.AutoGrey(**options)


def test_its_options_are_saved(tmp_path):
    model = gf.AutoGrey([4, 12.5], network=False, bounds=(-np.inf, 9))
    fit = model.fit(T[:30] % 4 + T[:30] / 5)
    fit.save(tmp_path / "fit.npz")
    loaded = gf.load(tmp_path / "fit.npz")
    assert loaded.model == model
    assert_array_equal(loaded.predict(level=80), fit.predict(level=80))


def test_it_is_the_default_for_tables():
    df = pd.DataFrame({"unique_id": "a", "ds": range(5), "y": [1.0, 2, 3, 4, 5]})
    assert_allclose(gf.forecast(df, h=2)["AutoGrey"], [6, 7])
    assert gf.fit(df).params.filter(like="AutoGrey-weight").sum(axis=1)[0] == pytest.approx(1)
