"""What the C library refuses, and how it behaves inside someone else's process."""

import ctypes
import os
import re
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import c_library as c
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from samples import growing

import greyfast as gf
from greyfast import limits
from greyfast.status import Code

ROOT = Path(__file__).parents[2]
HEADER = (ROOT / "cpp/capi/include/greyfast.h").read_text("utf-8")
Y = growing(3, 12)
OUT = np.empty(10_000)


def test_it_tells_the_version_and_instruction_set_that_python_does():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert c.version().decode() == project["version"]
    c.simd(name := ctypes.c_char_p())
    assert name.value.decode() == gf.info()["available_simd"][0]


def test_statuses_have_the_numbers_and_names_that_they_have_in_python():
    declared = re.findall(r"GREYFAST_(\w+) = (\d+)", HEADER)
    assert len(declared) > 12
    for name, number in declared:
        assert c.status_name(int(number)).decode() == name.lower()
        assert name == "BAD_TIMES" or Code[name] == int(number)
    assert c.status_name(-1) == b"unknown"


@pytest.mark.skipif(sys.platform != "linux", reason="reads an ELF file")
def test_the_library_exports_the_header_and_nothing_else():
    command = ["nm", "-D", "--defined-only", "-j", os.environ["GREYFAST_LIBRARY"]]
    exported = subprocess.check_output(command, text=True).split()
    assert set(exported) == set(re.findall(r"GREYFAST_API .* (greyfast_\w+)\(", HEADER))


@pytest.mark.parametrize(
    ("name", "option", "value"),
    [
        *(("GM11", "kind", kind) for kind in (-1, 12)),
        *(("GM11", "alpha", alpha) for alpha in (-0.1, 2, np.nan)),
        *(("NGBM11", "power", power) for power in (1, 6, np.inf)),
        ("GM11", "accumulated", 2),
        ("FGM11", "order", -1),
        ("NeuralGM11", "learning_rate", 0),
        ("NeuralGM11", "epochs", limits.MAX_EPOCHS + 1),
    ],
)
def test_a_bad_option_of_a_grey_model_is_named(name, option, value):
    with pytest.raises(c.Refused, match=f"^{option} "):
        c.with_grey(c.grey(name, **{option: value}), Y, 1)


@pytest.mark.parametrize(
    ("option", "value"),
    [
        *((name, -1) for name, _ in c.Network._fields_ if name not in ("hidden", "seed")),
        *((name, np.nan) for name, kind in c.Network._fields_ if kind is ctypes.c_double),
        *(("hidden", layers) for layers in [(0,), (3, -1), (2**62,)]),
        ("restarts", limits.MAX_RESTARTS + 1),
        ("epochs", limits.MAX_EPOCHS + 1),
        ("generations", limits.MAX_GENERATIONS + 1),
        ("population", limits.MAX_POPULATION + 1),
        ("trainer", 6),
    ],
)
def test_a_bad_option_of_a_network_is_named(option, value):
    with pytest.raises(c.Refused, match=f"^{option} "):
        c.with_hybrid(c.grey("GM11"), c.network("GABP", 2, **{option: value}), Y, 1)


def hybrid(*shape, difference=0, **options):
    return c.with_hybrid(
        c.grey("GM11"), c.network("GABP", *shape, **options), Y, 1, None, difference
    )


def forecast(count=3, length=12, offsets=None, h=1, name="GM11"):
    offsets = offsets and np.array(offsets)
    series = c.Series(c.address(Y), count, length, c.address(offsets))
    c.forecast_grey(c.grey(name), series, h, c.address(OUT), c.address(OUT[5000:]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: forecast(h=0), "h must be from 1 to 10000, not 0"),
        (lambda: forecast(h=limits.MAX_HORIZON + 1), "h must"),
        (lambda: forecast(count=-1), "count must"),
        (lambda: forecast(count=2**62), "count must"),
        (lambda: forecast(count=2**31, length=10**7), "number of readings"),
        (lambda: forecast(length=-1), "length must"),
        (lambda: forecast(length=limits.MAX_LENGTH + 1), "length must"),
        (lambda: forecast(length=limits.MAX_FGM_LENGTH + 1, name="FGM11"), "length must"),
        (lambda: forecast(offsets=[0, 9, 5, 20]), "offsets must not fall"),
        (lambda: forecast(offsets=[-4, 0, 5, 20]), "offsets must not be negative"),
        (lambda: forecast(offsets=[0, 4, 8, 2**63 - 1]), "length must"),
        (lambda: forecast(name="GM1N"), "needs greyfast_forecast_driven"),
        (lambda: c.with_drivers(c.grey("GM11"), Y, Y, np.ones((3, 1, 1))), "takes no drivers"),
        (lambda: c.with_drivers(c.grey("GM1N"), Y, Y, np.ones((3, 1, 65))), "drivers must"),
        (lambda: c.with_auto(0, Y, 1), "season_length must"),
        (lambda: c.with_auto(limits.MAX_SEASON + 1, Y, 1), "season_length must"),
        (lambda: hybrid(2, 2), "one output"),
        (lambda: hybrid(limits.MAX_LAGS + 1), "lags"),
        (lambda: hybrid(2, difference=3), "difference must"),
        (lambda: hybrid(2, hidden=(1000, 1000)), "weights in a network"),
        (lambda: hybrid(2, hidden=(1000,), trainer=4), "weights for this trainer"),
        (lambda: hybrid(2, hidden=(10_000,), population=10_000), "population times weights"),
        (lambda: c.configure(-1, None), "threads must"),
        (lambda: c.configure(1, b"mmx"), "simd must"),
    ],
)
def test_a_refusal_names_its_cause(call, message):
    with pytest.raises(c.Refused, match=message):
        call()


def test_each_null_pointer_is_refused():
    grey, network, size = c.grey("GM11"), c.network("BP", 1), ctypes.c_int64()
    series, tables, data = c.series(Y), c.tables(Y), c.address(Y)
    outs = [c.address(part) for part in np.split(OUT, 4)]
    calls = [
        (c.simd, ctypes.c_char_p()),
        (c.grey_defaults, 0, c.Grey()),
        (c.network_defaults, 0, 1, 1, c.Network()),
        (c.network_size, network, size, size),
        (c.network_train, network, tables, data, *outs[:3]),
        (c.network_predict, network, *outs[:2], tables, *outs[2:]),
        (c.forecast_auto, 1, series, 1, *outs[:2]),
        (c.forecast_grey, grey, series, 1, *outs[:2]),
        (c.forecast_driven, c.grey("GM1N"), series, 1, data, data, 1, *outs[:2]),
        (c.forecast_hybrid, grey, network, 0, series, 1, *outs[:2]),
    ]
    for function, *arguments in calls:
        function(*arguments)
        for i, kind in enumerate(function.argtypes):
            if kind not in (ctypes.c_int32, ctypes.c_int64):
                with pytest.raises(c.Refused, match="is NULL"):
                    function(*arguments[:i], None, *arguments[i + 1 :])
    with pytest.raises(c.Refused, match="values is NULL"):
        c.forecast_grey(grey, c.Series(None, 3, 12), 1, *outs[:2])


def test_empty_arrays_may_be_null():
    network = c.network("BP", 1)
    c.forecast_grey(c.grey("GM11"), c.Series(), 1, None, None)
    c.forecast_driven(c.grey("GM1N"), c.Series(), 1, None, None, 1, None, None)
    c.network_train(network, c.Tables(), None, None, None, None)
    c.network_predict(network, None, None, c.Tables(), None, None)
    values, status = np.zeros(2), np.zeros(2, np.uint8)
    c.forecast_hybrid(
        c.grey("GM11"), network, 0, c.Series(count=2), 1, *map(c.address, (values, status))
    )
    assert (np.isnan(values).all(), status.tolist()) == (True, [Code.TOO_SHORT] * 2)


def test_threads_share_neither_results_nor_errors():
    y, network = growing(100, 12), c.network("GABP", 3, generations=3, epochs=20)
    expected, _ = c.with_hybrid(c.grey("GM11"), network, y, 2)

    def work(number):
        with pytest.raises(c.Refused):
            forecast(h=-number)
        assert_array_equal(c.with_hybrid(c.grey("GM11"), network, y, 2)[0], expected)
        return int(c.last_error().split()[-1])

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(8))) == [-number for number in range(8)]


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
@pytest.mark.parametrize("threads", [1, 2])
def test_a_lack_of_memory_is_an_error_and_no_crash(threads):
    code = f"""if True:
        import resource, numpy as np, c_library as c
        y = np.ones((2, 10**7))
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 2**28,) * 2)
        c.configure({threads}, None)
        try:
            c.with_grey(c.grey("GM11"), y, 1)
        except c.Refused as error:
            print(error, c.with_grey(c.grey("GM11"), y[:1, :5].copy(), 1)[0])
    """
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parent)
    assert printed.decode().strip() == "out of memory [[1.]]"
