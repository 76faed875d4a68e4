"""CSV, TSV, Excel and Parquet files as long tables, and tables as files."""

from greyfast.extras import needs

with needs("cli"):
    from greyfast.files.table import read
    from greyfast.files.understood import Understood

__all__ = ["Understood", "read"]
