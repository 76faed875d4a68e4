"""Lets the functions on long tables take Dask and Spark frames, and return them lazily."""

import inspect
import sys
from collections.abc import Callable
from copy import deepcopy
from functools import wraps
from importlib import import_module
from typing import Any, ParamSpec

from greyfast import settings

_Arguments = ParamSpec("_Arguments")

_LIBRARIES = {"dask": "dask.dataframe", "spark": "pyspark.sql"}


def distributable(function: Callable[_Arguments, Any]) -> Callable[_Arguments, Any]:
    """`function`, which now also runs on each partition of a distributed `df`."""

    @wraps(function)
    def dispatch(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> Any:
        df = args[0] if args else kwargs.get("df")
        for backend, library in _LIBRARIES.items():
            # A library that was never imported cannot have made the frame.
            if isinstance(df, getattr(sys.modules.get(library), "DataFrame", ())):
                call = inspect.signature(function).bind(*args, **kwargs)
                call.apply_defaults()
                return _distribute(backend, function, **call.arguments)
        return function(*args, **kwargs)

    dispatch.__module__ = "greyfast"  # where pickle is to find it
    return dispatch


def _distribute(
    backend: str, function: Callable[..., Any], df: Any, X_df: Any = None, **options: Any
) -> Any:
    from greyfast.integrations.distributed.job import Job

    job = Job(function, deepcopy(options), settings.current())  # it runs after the call returns
    frames = import_module(f"{__name__}.{backend}").distribute(job, df, X_df)
    return tuple(frames) if options["return_status"] else frames[0]
