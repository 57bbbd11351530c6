"""Labelling a Spark DataFrame of reports. Needs the `spark` extra."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.frames import FramePlan, plan_frame
from spacy_clinnlp.tables.reading.reports import SAMPLE_RECORDS

if TYPE_CHECKING:
    import pyarrow as pa
    from pyspark.sql import DataFrame


def label_reports(reports: "DataFrame", **options: Any) -> "DataFrame":
    """The results for a Spark DataFrame of reports. It takes the options of `tables.frames.label_reports`.

    Spark's rows have no order, so name a key in `keep`. Each Python worker loads the pipeline once; the
    package, and any model folder or rule file, must be on every machine.
    """
    try:
        from pyspark.sql import types
    except ImportError:
        raise InputError("This needs PySpark: pip install 'spacy-clinnlp[spark]'") from None

    # Columns are renamed by position, because Spark reads a dot or a backtick in a name as syntax.
    numbered = reports.toDF(*(f"c{position}" for position in range(len(reports.columns))))
    plan = plan_frame(reports.columns, numbered.head(SAMPLE_RECORDS), **options)
    spark_types = {str: types.StringType(), int: types.LongType(), float: types.DoubleType()}
    fields = [types.StructField(name, reports.schema[at].dataType) for name, at in plan.kept.items()]
    fields += [types.StructField(name, spark_types[kind]) for name, kind in plan.columns.items()]
    kept = [numbered[position].alias(f"k{number}") for number, position in enumerate(plan.kept.values())]
    needed = numbered.select(*kept, *(numbered[position] for position in plan.read))
    return needed.mapInArrow(partial(_label_batches, plan), types.StructType(fields))


def _label_batches(plan: FramePlan, batches: Iterable["pa.RecordBatch"]) -> Iterator["pa.RecordBatch"]:
    import pyarrow as pa

    for batch in batches:
        kept, read = batch.columns[: len(plan.kept)], batch.columns[len(plan.kept) :]
        results = plan.label(zip(*(column.to_pylist() for column in read), strict=True))
        yield from pa.table([*kept, *results.columns], names=[*plan.kept, *plan.columns]).to_batches()
