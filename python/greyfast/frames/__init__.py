"""Long pandas, polars and pyarrow tables in, and tables of the same kind out."""

from greyfast.frames.api import FrameFit, fit, forecast
from greyfast.frames.comparison import Comparison, compare
from greyfast.frames.screening import outliers
from greyfast.frames.validation import cross_validate

__all__ = ["Comparison", "FrameFit", "compare", "cross_validate", "fit", "forecast", "outliers"]
