"""Tables that Spark writes, in both of its calendars, against what Spark reads from them."""

import json
import subprocess
from pathlib import Path

import pytest
from integration.python_package import BARE, PYTHON, REQUIREMENTS, call, install
from support import TOP, read

VERSION = next(each for each in REQUIREMENTS if each.startswith("pyspark==")).partition("==")[2]
JAR = TOP / "build" / "spark-avro" / f"spark-avro_2.13-{VERSION}.jar"
ZONES = ["UTC", "America/Los_Angeles", "Europe/Paris", "Australia/Sydney", "Asia/Kolkata"]
FIELDS = ["day", "at:String:yyyy-MM-dd HH:mm:ss.SSSSSS=at", "local", "deep=deep.days[0]", "half"]


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    install()
    if not JAR.exists():
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy"
        artifact = f"-Dartifact=org.apache.spark:spark-avro_2.13:{VERSION}"
        call("mvn", "-q", "-B", goal, artifact, f"-DoutputDirectory={JAR.parent}")

    folder = tmp_path_factory.mktemp("spark-files")
    env = {
        **BARE,
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYSPARK_PYTHON": str(PYTHON),
        "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    }
    command = [PYTHON, Path(__file__).with_name("spark_writer.py"), folder, JAR, *ZONES]
    done = subprocess.run(command, env=env, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@pytest.mark.parametrize("index", range(len(ZONES) + 1), ids=["gregorian", *ZONES])
def test_a_table_reads_as_in_spark(tables, index):
    table = tables[index]
    flags = [f"--field={each}" for each in FIELDS]
    rows = read(table["path"], *flags, f"--timezone={table['zone']}")
    assert len(rows) > 2000
    assert sorted(list(row.values()) for row in rows) == sorted(table["rows"])
