"""Parquet, a few rows at a time."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading.formats.values import cell_text
from spacy_clinnlp.tables.reading.sources import Allowance, Source
from spacy_clinnlp.tables.records import Header, ReadOptions, Record, Table

_BATCH_ROWS = 1000
_BATCH_BYTES = 32 * 2**20
# What a row or an item of a list costs once it is read, though a million equal ones may take a few bytes.
_ITEM_BYTES = 32


def read(source: Source, options: ReadOptions) -> Iterator[Table]:
    allowance = Allowance(source)
    with _reading_parquet(source):
        metadata = pq.read_metadata(source.stream)
        leaves = list(map(metadata.schema.column, range(metadata.num_columns)))
        for group in map(metadata.row_group, range(metadata.num_row_groups)):
            allowance.spend(group.total_byte_size + _ITEM_BYTES * group.num_rows)
            for position, leaf in enumerate(leaves):
                each = (leaf.length or 0) + (_ITEM_BYTES if leaf.max_repetition_level else 0)
                allowance.spend(max(each, 0) * group.column(position).num_values)
        # One list may hold the same long text a million times, so its texts stay in their dictionary.
        listed = [
            leaf.path for leaf in leaves if leaf.max_repetition_level and leaf.physical_type == "BYTE_ARRAY"
        ]
        file = pq.ParquetFile(source.stream, read_dictionary=listed, buffer_size=2**20, pre_buffer=False)
    yield Table(source.name, Header(file.schema_arrow.names), _records(file, source))


def _records(file: pq.ParquetFile, source: Source) -> Iterator[Record]:
    allowance = Allowance(source)
    room = max(_BATCH_BYTES, 50 * source.stream.seek(0, io.SEEK_END))
    with _reading_parquet(source):
        for group in range(file.num_row_groups):
            # Every row may repeat one value that is as large as all that its group stores.
            rows = min(max(room // (file.metadata.row_group(group).total_byte_size + 1), 1), _BATCH_ROWS)
            for batch in file.iter_batches(rows, row_groups=[group], use_threads=False):
                allowance.spend(sum(map(_text_size, batch.columns)))
                yield from map(Record, zip(*map(_texts, batch.columns), strict=True))


def _text_size(values: pa.Array) -> int:
    """The bytes of text in an array, with each repetition counted."""
    kind = values.type
    if pa.types.is_dictionary(kind):
        return pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0
    if pa.types.is_struct(kind):
        return sum(map(_text_size, values.flatten()))
    if kind.num_fields:
        return _text_size(values.values)
    return values.nbytes if kind in (pa.string(), pa.binary(), pa.large_string(), pa.large_binary()) else 0


def _texts(column: pa.Array) -> list[str]:
    if (kind := _readable(column.type)) != column.type:
        column = column.cast(kind, safe=False)
    return list(map(cell_text, column.to_pylist()))


def _readable(kind: pa.DataType) -> pa.DataType:
    """Python's times stop at microseconds."""
    if getattr(kind, "unit", "") == "ns":
        if pa.types.is_timestamp(kind):
            return pa.timestamp("us", kind.tz)
        return pa.time64("us") if pa.types.is_time(kind) else pa.duration("us")
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_readable(field.type)) for field in kind])
    return (
        pa.list_(kind.value_field.with_type(_readable(kind.value_type))) if pa.types.is_list(kind) else kind
    )


@contextmanager
def _reading_parquet(source: Source) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError):
        raise InputError(f"{source.name}: is not a Parquet file, or is damaged.") from None
