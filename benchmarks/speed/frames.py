"""Labelling a pandas DataFrame, and a Spark DataFrame on one local core."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec

from benchmarks.figure import Figure, Line, NotMeasured
from benchmarks.timing.bench import Bench
from benchmarks.timing.clocks import Pass, time_pass, time_passes
from benchmarks.timing.ways import rate


def run(bench: Bench) -> Iterator[Line]:
    corpora = {
        f"{len(bench.reports):,} distinct reports": bench.reports,
        f"{len(bench.notes):,} distinct long notes": bench.notes,
        f"{len(bench.many):,} repeated reports": bench.many,
    }
    if find_spec("pandas"):
        for name, texts in corpora.items():
            yield rate(f"pandas: texts a second, {name}", timing := time_pass(_pandas, texts))
        yield Figure("  seconds to the first result in a fresh process", timing.start_up_seconds)
    else:
        yield NotMeasured("pandas", "it is not installed")
    if not (find_spec("pyspark") and shutil.which("java")):
        yield NotMeasured("Spark", "it needs the spark extra and Java")
        return
    # The work is done in Java's processes and its workers, whose CPU time and memory are out of sight.
    corpora = {"one report, once Spark is up": bench.reports[:1], **corpora}
    for name, timing in zip(corpora, time_passes(_spark, list(map(Pass, corpora.values()))), strict=True):
        wall = timing.wall_seconds
        yield Figure(f"Spark: texts a wall second, {name}", timing.texts / wall, note=f"{wall:.1f} s")


def _pandas() -> Callable[[Sequence[str]], object]:
    import pandas as pd

    from spacy_clinnlp.tables.frames import label_reports

    return lambda texts: label_reports(pd.DataFrame({"report": texts}), text_columns=["report"])


def _spark() -> Callable[[Sequence[str]], object]:
    import pyarrow as pa
    from pyspark.sql import SparkSession

    from spacy_clinnlp.interop.spark import label_reports

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {"spark.ui.enabled": False, "spark.driver.host": "127.0.0.1"}
    spark = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()

    def label(texts: Sequence[str]) -> object:
        reports = spark.createDataFrame(pa.table({"report": texts}))
        return label_reports(reports, text_columns=["report"]).toArrow()

    return label
