"""Needs the `spark` extra and Java 17."""

import os
import sys

import pytest
from pyspark.sql import SparkSession

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.interop.spark import label_reports
from spacy_clinnlp.tables import frames

TEXTS = ["Dr. Quill saw a left pneumothorax.", "The lungs are clear.", None, "x" * 1_000_001]


@pytest.fixture(scope="module")
def spark():
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
    builder = builder.config("spark.driver.host", "127.0.0.1").config("spark.driver.bindAddress", "127.0.0.1")
    with builder.getOrCreate() as session:
        yield session


@pytest.fixture(scope="module")
def reports(spark):
    rows = [(number, f"00{number}", text) for number, text in enumerate(TEXTS)]
    return spark.createDataFrame(rows, "id long, `site.code` string, report string").repartition(3)


def test_spark_gives_the_rows_of_pandas(reports):
    options = {"keep": ["id", "site.code"]}
    rows = [row.asDict() for row in label_reports(reports, **options).orderBy("id").collect()]
    assert [row["abnormal"] for row in rows] == [1, 0, None, None]
    assert (rows[0]["site.code"], rows[0]["text"]) == ("000", "Dr. XXXX saw a left pneumothorax.")
    assert "longer than" in rows[3]["error"]
    assert rows == frames.label_reports(reports.orderBy("id").toPandas(), **options).to_dict("records")


def test_a_worker_loads_the_pipeline_once(spark, reports):
    def loaded(batches):
        import pyarrow as pa

        from spacy_clinnlp.tables import frames

        list(batches)
        yield pa.record_batch({"pid": [os.getpid()], "labeller": [next(map(id, frames._loaded.values()), 0)]})

    def probe():
        label_reports(reports).collect()
        return reports.select("id").mapInArrow(loaded, "pid long, labeller long").collect()

    seen = {tuple(row) for row in probe() + probe() if row.labeller}
    assert seen and len(seen) == len({pid for pid, _ in seen})


def test_a_wrong_column_is_named_at_once(reports):
    with pytest.raises(InputError, match="no column 'body'"):
        label_reports(reports, text_columns="body")
