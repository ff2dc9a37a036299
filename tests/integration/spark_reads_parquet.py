"""Reads each Parquet file of a folder with Spark, and writes its rows as an Arrow file beside it.

Spark has no type for a column of times, of nanoseconds or of over 38 digits, and refuses a file
that has one unless it is told the columns to read. So those are left out.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession
from pyspark.sql.pandas.types import from_arrow_schema


def spark_has(kind):
    if pa.types.is_time(kind) or (pa.types.is_timestamp(kind) and kind.unit == "ns"):
        return False
    if pa.types.is_decimal(kind):
        return kind.precision <= 38
    return all(spark_has(kind.field(i).type) for i in range(kind.num_fields))


def convert(spark, path):
    schema = pq.read_schema(path)
    fields = [field for field in schema if spark_has(field.type)]
    reader = spark.read
    if not fields:
        return
    if len(fields) < len(schema):
        reader = reader.schema(from_arrow_schema(pa.schema(fields), prefer_timestamp_ntz=True))
    table = reader.parquet(str(path)).toArrow()
    with pa.ipc.new_file(path.with_suffix(".spark"), table.schema) as file:
        file.write_table(table)


def main():
    settings = {
        "spark.master": "local[2]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.caseSensitive": "true",
        "spark.sql.codegen.wholeStage": "false",
        "spark.sql.session.timeZone": "UTC",
    }
    spark = SparkSession.builder.config(map=settings).getOrCreate()
    try:
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda path: convert(spark, path), Path(sys.argv[1]).glob("*.parquet")))
    finally:
        spark.stop()


if __name__ == "__main__":
    main()
