"""Finds the series in a column of ids, leaving the ids in their own type."""

from typing import NamedTuple

import narwhals.stable.v2 as nw
import numpy as np

from greyfast.frames.columns import Column, arrow_type, cast_arrow, is_numpy_integer, take
from greyfast.kernels import series as kernels
from greyfast.panel import Array, Bools, Ints, offsets_of

# Arrow cannot gather or sort views.
_WITHOUT_VIEWS = {"string_view": "large_string", "binary_view": "large_binary"}


class Groups(NamedTuple):
    """The series of a table, as its id column tells them apart."""

    ids: Column  # one for each series, in the order in which the series are read
    lengths: Ints
    row_order: Ints | None  # brings each series' rows together, if they are not
    id_order: Ints | None  # sorts the series by id, if they are not


def find_groups(ids: Column) -> Groups:
    if plain_type := _WITHOUT_VIEWS.get(str(arrow_type(ids))):
        ids = cast_arrow(ids, plain_type)
    if ids.dtype.is_nested() or (ids.implementation.is_polars() and ids.dtype == nw.Object):
        raise _unsortable(ids)
    try:
        return _find_groups(ids)
    except NotImplementedError:  # Arrow's, as for a UUID
        raise _unsortable(ids) from None
    except TypeError as error:  # Python objects that cannot be compared
        _refuse_missing(ids)
        raise TypeError(f"the ids in column {ids.name!r} must be of one type: {error}") from None


def _unsortable(ids: Column) -> TypeError:
    return TypeError(
        f"the ids in column {ids.name!r} are {arrow_type(ids) or ids.dtype}, which cannot be "
        "sorted: convert them to text or to integers"
    )


def _find_groups(ids: Column) -> Groups:
    changes = _changes(ids)
    if 2 * (np.count_nonzero(changes) + 1) <= max(len(ids), 2):  # the rows look grouped already
        starts = np.concatenate([np.zeros(min(len(ids), 1), np.int64), np.flatnonzero(changes) + 1])
        firsts, lengths = take(ids, starts), np.diff(starts, append=len(ids))
        _refuse_missing(firsts)
        if _is_rising(firsts):
            return Groups(firsts, lengths, None, None)
        order = _sort_order(firsts)
        if _is_rising(take(firsts, order)):
            return Groups(firsts, lengths, None, order)

    _refuse_missing(ids)
    codes = _hash_codes(ids)
    lengths = np.bincount(codes)
    order = kernels.group_rows(codes, lengths)
    firsts = take(ids, order[offsets_of(lengths)[:-1]])
    return Groups(firsts, lengths, order, None if _is_rising(firsts) else _sort_order(firsts))


def _refuse_missing(ids: Column) -> None:
    if ids.null_count() or (ids.dtype.is_float() and ids.is_nan().any()):
        raise ValueError(f"column {ids.name!r} has missing ids, so those rows belong to no series")


def _hash_codes(ids: Column) -> Ints:
    """Numbers the distinct ids from 0, by each library's own hash table."""
    native, plain = ids.to_native(), _plain(ids)
    if (
        plain is not None
        and plain.dtype.kind == "i"
        and int(plain.max()) - int(plain.min()) < plain.size
    ):
        places = plain.astype(np.int64, copy=False) - plain.min()  # they are nearly codes already
        codes = np.cumsum(np.bincount(places) > 0).take(places) - 1
    elif ids.implementation.is_pandas_like():
        codes = decoded(ids).to_native().factorize()[0]
    elif ids.implementation.is_pyarrow():
        codes = decoded(ids).to_native().combine_chunks().dictionary_encode().indices
    else:
        codes = _number_hashes(native.hash().to_numpy())
        examples = np.empty(codes.max() + 1, np.int64)
        examples[codes] = np.arange(codes.size)
        if not (take(take(ids, examples), codes) == ids).all():  # two ids share a hash
            distinct = native.unique()
            codes = native.replace_strict(distinct, np.arange(len(distinct)))
    return np.asarray(codes, np.int64)


def _number_hashes(hashes: Array) -> Ints:
    """Each hash claims a slot of a table, and those that lose theirs try again in a smaller one."""
    bits = max(8, (hashes.size // 4).bit_length())
    slots = (hashes >> np.uint64(64 - bits)).view(np.int64)
    owners, taken = np.empty(1 << bits, np.uint64), np.zeros(1 << bits, bool)
    owners[slots], taken[slots] = hashes, True
    numbers = np.cumsum(taken, dtype=np.uint32)
    codes: Ints = numbers.take(slots).astype(np.int64) - 1
    if (lost := np.flatnonzero(owners.take(slots) != hashes)).size:
        stirred = hashes[lost] * np.uint64(0x9E3779B97F4A7C15)  # odd, so they stay distinct
        codes[lost] = int(numbers[-1]) + _number_hashes(stirred)
    return codes


def _plain(ids: Column) -> Array | None:
    """The ids as an array that sorts as they do, where that costs nothing."""
    native = ids.to_native()
    if ids.implementation.is_pandas() and native.dtype.name == "category":
        return np.asarray(native.cat.codes)
    if ids.implementation.is_pandas() and isinstance(native.dtype, np.dtype):
        return np.asarray(native)
    return ids.to_numpy() if is_numpy_integer(ids) and not ids.null_count() else None


def _changes(ids: Column) -> Bools:
    """Whether each row after the first has another id than the row before."""
    if len(ids) == 0:
        return np.empty(0, bool)
    plain = _plain(ids)
    if plain is None and ids.implementation.is_polars() and not ids.null_count():
        column = ids.implementation.to_native_namespace().nth(0)
        query = ids.to_native().to_frame().lazy().select(column.ne_missing(column.shift()))
        return np.asarray(query.collect().to_series().to_numpy()[1:])  # a query uses every core
    if plain is None:
        return np.asarray((ids[1:] != ids[:-1]).fill_null(True).to_numpy(), bool)
    return _object_changes(plain) if plain.dtype == object else np.not_equal(plain[1:], plain[:-1])


def _object_changes(ids: Array) -> Bools:
    """Comparing Python strings is slow, and a repeated id is most often the very same object."""
    addresses = np.frombuffer(np.ascontiguousarray(ids).data, np.intp)
    changes: Bools = addresses[1:] != addresses[:-1]
    np.not_equal(ids[1:], ids[:-1], out=changes, where=changes.copy())
    return changes


def _is_rising(ids: Column) -> bool:
    plain = _plain(ids)
    if plain is not None:
        return bool((plain[1:] > plain[:-1]).all())
    keys = decoded(ids)
    return len(ids) < 2 or bool((keys[1:] > keys[:-1]).all())


def decoded(ids: Column) -> Column:
    """Arrow cannot sort a dictionary column, or compare its order."""
    kind = arrow_type(ids)
    return cast_arrow(ids, kind.value_type) if str(kind).startswith("dictionary") else ids


def _sort_order(ids: Column) -> Ints:
    plain = _plain(ids)
    if plain is not None:
        return np.argsort(plain, kind="stable")
    numbered = decoded(ids).alias("id").to_frame().with_row_index("row")
    return np.asarray(numbered.sort("id")["row"].to_numpy(), np.int64)
