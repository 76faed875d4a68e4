"""A monitoring report: a table of figures, and a page that shows them."""

from greyfast.report.api import Report

__all__ = ["Report"]
