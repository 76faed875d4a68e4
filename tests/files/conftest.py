import openpyxl
import pandas as pd
import polars as pl
import pytest
from layouts import workbook

from greyfast.files import parquet, pieces, read, text


@pytest.fixture
def load(tmp_path):
    """Reads text, bytes, a workbook or its rows, or a frame as Parquet, under one odd name."""

    def load(content, **options):
        path = tmp_path / "table [1]"
        if isinstance(content, pl.DataFrame):
            content.write_parquet(path)
        elif isinstance(content, pd.DataFrame):
            content.to_parquet(path)
        elif isinstance(content, list | openpyxl.Workbook):
            (workbook(content) if isinstance(content, list) else content).save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        table, load.understood = read(path, **options)
        return table.sort(table.columns[:2], maintain_order=True).fill_nan(None).rows()

    return load


@pytest.fixture
def small_pieces(monkeypatch):
    """A few thousand rows then take the path of a hundred million."""
    for module, name, size in [
        (text, "BLOCK", 2_000),
        (text, "_SAMPLE", 2_000),
        (parquet, "BATCH_CELLS", 900),
        (pieces, "HELD_BYTES", 20_000),
        (pieces, "PIECE_ROWS", 400),
    ]:
        monkeypatch.setattr(module, name, size)
