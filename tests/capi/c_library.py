"""greyfast.h through ctypes. GREYFAST_LIBRARY is the path of the built library."""

import ctypes
import os
from ctypes import POINTER, c_char_p, c_double, c_int32, c_int64, c_uint64, c_void_p

import numpy as np
import pytest

if "GREYFAST_LIBRARY" not in os.environ:
    pytest.skip("GREYFAST_LIBRARY does not name the C library", allow_module_level=True)

GREY_KINDS = [
    *("GM11", "DGM11", "NDGM11", "Verhulst", "NGBM11", "FGM11", "GM21", "DGM21"),
    *("QuadraticGM", "NeuralGM11", "GM1N", "GMC1N"),
]


def _fields(*groups):
    return [(name, kind) for kind, names in groups for name in names.split()]


class Series(ctypes.Structure):
    _fields_ = _fields((c_void_p, "values"), (c_int64, "count length"), (c_void_p, "offsets times"))


class Tables(ctypes.Structure):
    _fields_ = _fields((c_void_p, "values"), (c_int64, "count rows"), (c_void_p, "offsets"))


class Grey(ctypes.Structure):
    _fields_ = _fields(
        (c_int32, "kind accumulated"),
        (c_double, "alpha power order learning_rate"),
        (c_int64, "epochs"),
        (c_int32, "midpoint"),
    )


class Network(ctypes.Structure):
    _fields_ = _fields(
        (c_int64, "inputs outputs"),
        (c_int64 * 16, "hidden"),
        (c_int64, "restarts"),
        (c_int32, "activation output trainer init scale float32"),
        (c_int64, "epochs"),
        (c_double, "learning_rate momentum goal validation noise"),
        (c_uint64, "seed"),
        (c_int64, "generations population"),
        (c_double, "mutation"),
    )


class Refused(Exception):
    """A function returned -1."""


_library = ctypes.CDLL(os.environ["GREYFAST_LIBRARY"])


def _raise_if_refused(code, *_):
    assert code in (0, -1)
    if code:
        raise Refused(last_error().decode())


def _declare(name, *arguments, text=False):
    function = _library[f"greyfast_{name}"]
    function.argtypes = arguments
    if text:
        function.restype = c_char_p
    else:
        function.errcheck = _raise_if_refused
    return function


_grey, _network, _series, _tables = map(POINTER, (Grey, Network, Series, Tables))
_ahead = c_int64, c_void_p, c_void_p

version = _declare("version", text=True)
last_error = _declare("last_error", text=True)
status_name = _declare("status_name", c_int32, text=True)
configure = _declare("configure", c_int32, c_char_p)
simd = _declare("simd", POINTER(c_char_p))
grey_defaults = _declare("grey_defaults", c_int32, _grey)
forecast_auto = _declare("forecast_auto", c_int64, _series, *_ahead)
forecast_grey = _declare("forecast_grey", _grey, _series, *_ahead)
forecast_driven = _declare("forecast_driven", _grey, _series, c_int64, c_void_p, c_void_p, *_ahead)
forecast_hybrid = _declare("forecast_hybrid", _grey, _network, c_int32, _series, *_ahead)
network_defaults = _declare("network_defaults", c_int32, c_int64, c_int64, _network)
network_size = _declare("network_size", _network, POINTER(c_int64), POINTER(c_int64))
network_train = _declare("network_train", _network, _tables, *[c_void_p] * 4)
network_predict = _declare("network_predict", _network, *[c_void_p] * 2, _tables, *[c_void_p] * 2)

_NAMES = np.array([status_name(code).decode() for code in range(256)])


def address(array):
    return None if array is None else array.ctypes.data


def _changed(struct, options):
    for name, value in options.items():
        getattr(struct, name)  # ctypes would take a misspelt field in silence
        setattr(struct, name, value)
    return struct


def grey(name, /, **options):
    grey_defaults(GREY_KINDS.index(name), model := Grey())
    return _changed(model, options)


def network(name, inputs, outputs=1, /, **options):
    network_defaults(["BP", "GABP"].index(name), inputs, outputs, model := Network())
    return _changed(model, options)


def flat(rows):
    return np.concatenate([np.ravel(row) for row in rows], dtype=float)


def _layout(rows):
    """The values, count, common length and offsets of an array or of a list of any lengths."""
    if isinstance(rows, np.ndarray):
        return np.ascontiguousarray(rows, float), *rows.shape[:2], None
    return flat(rows), len(rows), 0, np.cumsum([0, *map(len, rows)])


def series(y, t=None):
    values, count, length, offsets = _layout(y)
    times = None if t is None else flat(t)
    struct = Series(address(values), count, length, address(offsets), address(times))
    struct.arrays = values, offsets, times  # which must live as long as the pointers
    return struct


def tables(X):
    values, count, rows, offsets = _layout(X)
    struct = Tables(address(values), count, rows, address(offsets))
    struct.arrays = values, offsets
    return struct


def _forecast(function, count, h, *arguments):
    values, status = np.full((count, h), -777.0), np.full(count, 255, np.uint8)
    function(*arguments, h, address(values), address(status))
    return values, _NAMES[status]


def with_auto(season_length, y, h, t=None):
    return _forecast(forecast_auto, len(y), h, season_length, series(y, t))


def with_grey(model, y, h, t=None):
    return _forecast(forecast_grey, len(y), h, model, series(y, t))


def with_drivers(model, y, X, future, t=None):
    (count, h, width), X, future = future.shape, flat(X), flat(future)
    arguments = model, series(y, t), width, address(X), address(future)
    return _forecast(forecast_driven, count, h, *arguments)


def with_hybrid(base, net, y, h, t=None, difference=0):
    return _forecast(forecast_hybrid, len(y), h, base, net, difference, series(y, t))


def train(net, X, y):
    """Each table's weights, scaling and status."""
    network_size(net, *(sizes := (c_int64(), c_int64())))
    weights, scaling = (np.full((len(X), size.value), -777.0) for size in sizes)
    y, status = flat(y), np.full(len(X), 255, np.uint8)
    network_train(net, tables(X), *map(address, (y, weights, scaling, status)))
    return weights, scaling, _NAMES[status]


def predict(net, weights, scaling, X):
    """A row of outputs for each row of the tables, and each table's status."""
    y, status = np.full((sum(map(len, X)), net.outputs), -777.0), np.full(len(X), 255, np.uint8)
    network_predict(net, address(weights), address(scaling), tables(X), address(y), address(status))
    return y, _NAMES[status]
