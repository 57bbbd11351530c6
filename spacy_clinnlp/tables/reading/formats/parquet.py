"""Parquet, a few thousand rows at a time."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading.formats.values import cell_text
from spacy_clinnlp.tables.reading.sources import Allowance, Source
from spacy_clinnlp.tables.records import Header, ReadOptions, Record, Table

_BATCH_ROWS = 1000


def read(source: Source, options: ReadOptions) -> Iterator[Table]:
    with _reading_parquet(source):
        file = pq.ParquetFile(source.stream, buffer_size=2**20, pre_buffer=False)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        Allowance(source).spend(sum(group.total_byte_size for group in groups))
    yield Table(source.name, Header(file.schema_arrow.names), _records(file, source))


def _texts(column: pa.Array) -> list[str]:
    return list(map(cell_text, column.to_pylist()))


def _records(file: pq.ParquetFile, source: Source) -> Iterator[Record]:
    with _reading_parquet(source):
        for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
            yield from map(Record, zip(*map(_texts, batch.columns), strict=True))


@contextmanager
def _reading_parquet(source: Source) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError):
        raise InputError(f"{source.name}: is not a Parquet file, or is damaged.") from None
