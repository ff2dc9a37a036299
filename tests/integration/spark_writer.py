"""Run by Spark's Python: writes Avro tables, and prints what Spark reads back from each."""

import json
import sys

from pyspark.sql import SparkSession

folder, jar, *zones = sys.argv[1:]
spark = (
    SparkSession.builder.master("local[1]")
    .config("spark.driver.extraClassPath", jar)
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.bindAddress", "127.0.0.1")
    .config("spark.ui.enabled", "false")
    .getOrCreate()
)

# A day in each year up to 2100, and every day around the reform, 1900 and a Julian leap day.
DAYS = """
    select date_add(date'0001-01-02', int(id * 367)) as day from range(2090)
    union all select date_add(date'1582-09-25', int(id)) from range(30)
    union all select date_add(date'1899-12-28', int(id)) from range(8)
    union all select date_add(date'1000-02-26', int(id)) from range(8)
"""
ROWS = f"""
    select day, year(day) % 2 as half,
        cast(concat(day, ' ', lpad(unix_date(day) & 15, 2, '0'), ':34:56.000789') as timestamp)
            as at,
        cast(concat(day, ' 12:00:00.000001') as timestamp_ntz) as local,
        named_struct('days', array(day)) as deep
    from ({DAYS})
"""
TEXTS = [
    "string(day) as day",
    "date_format(at, 'yyyy-MM-dd HH:mm:ss.SSSSSS') as at",
    "string(local) as local",
    "string(deep.days[0]) as deep",
    "string(half) as half",
]

tables = []
for mode, zone in [("CORRECTED", zones[0])] + [("LEGACY", zone) for zone in zones]:
    path = f"{folder}/table-{len(tables)}"
    spark.conf.set("spark.sql.session.timeZone", zone)
    spark.conf.set("spark.sql.avro.datetimeRebaseModeInWrite", mode)
    spark.sql(ROWS).coalesce(1).write.partitionBy("half").format("avro").save(path)
    rows = spark.read.format("avro").load(path).selectExpr(*TEXTS).collect()
    tables.append({"path": path, "zone": zone, "rows": [list(row) for row in rows]})
print(json.dumps(tables))
