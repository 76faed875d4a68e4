"""A damaged, foreign or crafted file is refused with its cause, and harms nothing."""

import io
import json
import pickle
import re
import subprocess
import sys
import tracemalloc
import zipfile

import numpy as np
import pytest
from saved import cases

import greyfast as gf
from greyfast.saving import archive

pytest.importorskip("resource")
from saved import fuzz

CURRENT = cases.FOLDER / f"v{archive.VERSION}"
SOUND = (CURRENT / "single_dated.npz").read_bytes()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "fit.npz"


def rewrite(path, changed, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(io.BytesIO(SOUND)) as old, zipfile.ZipFile(path, "w", compression) as new:
        for name in old.namelist():
            new.writestr(name, changed.get(name, old.read(name)))


def test_a_file_cut_short_anywhere(path):
    for size in range(0, len(SOUND), 7):
        path.write_bytes(SOUND[:size])
        with pytest.raises(ValueError, match=r"fit\.npz .*is damaged"):
            gf.load(path)


def test_a_flipped_bit_is_refused_or_changes_nothing(path):
    expected, refused = json.dumps(cases.results(gf.load(CURRENT / "single_dated.npz"))), 0
    for place in range(len(SOUND)):
        spoilt = bytearray(SOUND)
        spoilt[place] ^= 1 << place % 8
        path.write_bytes(spoilt)
        try:
            assert json.dumps(cases.results(gf.load(path))) == expected
        except ValueError:
            refused += 1
    assert refused > len(SOUND) / 2  # the rest fell on the zip's dates and other unused fields


def test_files_of_other_kinds(path):
    np.savez(path, y=np.ones(3))
    for content in (path.read_bytes(), b"id,date,value\n", pickle.dumps(cases.make("gm11"))):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="not a saved greyfast fit"):
            gf.load(path)
    with pytest.raises(FileNotFoundError):
        gf.load(path.with_name("absent"))


def test_a_newer_format(path):
    rewrite(path, {"greyfast.json": json.dumps({"version": archive.VERSION + 1}), "fit.json": "?"})
    with pytest.raises(ValueError, match=r"newer greyfast.*upgrade"):
        gf.load(path)


class Intruder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_a_pickle_inside_is_never_run(path):
    member, witness = io.BytesIO(), path.with_name("ran")
    np.save(member, np.array([Intruder(witness)]), allow_pickle=True)
    rewrite(path, {"0.npy": member.getvalue()})
    with pytest.raises(ValueError, match="array of type object"):
        gf.load(path)
    assert not witness.exists()


@pytest.mark.parametrize("shape", [(2**31,), (2**31, 2**31), (0, 2**50), (-1,)])
def test_an_array_that_claims_more_than_it_has(path, shape):
    member = io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(member, header)
    rewrite(path, {"0.npy": member.getvalue()})
    with pytest.raises(ValueError, match="is damaged"):
        gf.load(path)


def test_nothing_is_inflated_or_read_twice(path):
    rewrite(path, {}, zipfile.ZIP_DEFLATED)
    with pytest.raises(ValueError, match="compressed"):
        gf.load(path)
    rewrite(path, {"fit.json": json.dumps([{"$array": "0.npy"}] * 2)})
    with pytest.raises(ValueError, match=r"lacks 0\.npy"):
        gf.load(path)
    rewrite(path, {"fit.json": "[" * 100_000})
    with pytest.raises(ValueError, match="is damaged"):
        gf.load(path)


def filled(value):
    return lambda array: np.full_like(array, value)


@pytest.mark.parametrize(
    ("case", "entry", "value", "complaint"),
    [
        ("gm11", "readings.lengths", lambda n: n + 1 - (n == 14), "values is shaped"),
        ("gm11", "readings.lengths", filled(-1), "lengths is out of range"),
        ("gm11", "layout", "matrix", "layout does not fit"),
        ("gm11", "fits.0.learnt.coefficients", lambda c: c[:, 1:], "coefficients is shaped"),
        ("gm11", "fits.0.learnt.status", filled(200), "status is out of range"),
        ("gm11", "fits.0.model.name", "os.system", "has no model 'os.system'"),
        ("gm11", "fits.0.model.name", "GM21", "options does not fit"),
        ("gm11", "fits.0.model.options.alpha", 7, "alpha must be"),
        ("gm11", "fits.0.model.options.alias", 7, "alias is not text"),
        ("polars", "columns.0", 7, "columns are not text"),
        ("naive", "fits", lambda fits: fits * 2, "fits does not fit"),
        ("gm1n", "readings.drivers", None, "needs drivers"),
        ("hybrid", "fits.0.model.options.correction.options.lags", 3, "scaling does not fit"),
        ("fourier", "fits.0.model.options.correction.options.harmonics", 2, "is shaped"),
        ("single_dated", "readings.times.ticks", lambda t: t[1:], "ticks is shaped"),
        ("single_dated", "readings.times.freq.period", 0, "period is not from 1"),
        ("pandas", "readings.times.zone.name", "/etc/passwd", "is damaged"),
        ("pandas", "readings.times.zone.name", "Mars/Olympus", "'Mars/Olympus' is not known"),
        ("pandas", "id_order", filled(1), "id_order does not fit"),
        ("pandas", "ids.type", "S999999999", "type does not fit"),
        ("pandas", "fits", lambda fits: fits * 300, "past the limit of 1,000"),
        ("polars", "ids.type", "read_csv", "type does not fit"),
        ("polars", "readings.times.ticks", filled(2**62), "ticks does not fit"),
        ("pyarrow", "ids.codes.values", filled(5), "is damaged"),
        ("bp", "learnt.sizes", lambda sizes: sizes + [0, 1, 0, 0], "weights is shaped"),  # noqa: RUF005
        ("bp", "learnt.train.steps", filled(10**8), "errors does not fit"),
        ("gmdh", "learnt.sources", filled(999), "sources is out of range"),
        ("gmdh", "learnt.sources", filled(3), "sources does not fit"),
        ("gmdh", "learnt.counts", filled(99), "counts is out of range"),
    ],
)
def test_a_crafted_entry_is_refused_by_name(path, case, entry, value, complaint):
    tree = holder = fuzz.read_tree(CURRENT / f"{case}.npz")
    *way, last = (int(key) if key.isdigit() else key for key in entry.split("."))
    for key in way:
        holder = holder[key]
    holder[last] = value(holder[last]) if callable(value) else value
    archive.write(path, tree)
    with pytest.raises(ValueError, match=re.escape(complaint)):
        gf.load(path)


def test_a_series_too_long_for_a_quadratic_model(path):
    tree = fuzz.read_tree(CURRENT / "fgm11.npz")
    tree["readings"] |= {
        "values": np.ones(50_000),
        "lengths": np.array([50_000]),
        "longest": 50_000,
    }
    archive.write(path, tree)
    with pytest.raises(ValueError, match="the length for FGM11"):
        gf.load(path)


def test_a_small_file_with_many_lags_takes_little_memory(path):
    """The table of every reading's lags would take 400 MB."""
    lags, length = 2_000, 27_000
    base = gf.Lagged(gf.BP(1, trainer="sgd", epochs=1), lags)
    gf.Hybrid(base, gf.Naive()).fit(np.sin(np.arange(lags + 5))).save(path)
    tree = fuzz.read_tree(path)
    tree["readings"] |= {
        "values": np.ones(length),
        "lengths": np.array([length]),
        "longest": length,
    }
    archive.write(path, tree)
    tracemalloc.start()
    try:
        assert np.isfinite(gf.load(path).fitted[lags:]).all()
        assert tracemalloc.get_traced_memory()[1] < 200e6
    finally:
        tracemalloc.stop()


def test_no_crafted_file_crashes_hangs_or_exhausts_memory():
    run = subprocess.run([sys.executable, fuzz.__file__, "4"], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr[-3000:]
    assert re.fullmatch(r"\d+ files tried, [1-9]\d* loaded\n", run.stdout)
