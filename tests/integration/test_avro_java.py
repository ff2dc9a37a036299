"""Avro's Java library judges schemas, resolution and the files that Rowmill writes."""

import json
import subprocess

import pytest
from copies import CORPUS, copy_through_columns, copy_whole, valid_files
from location_servers import CACHE, run
from schema_cases import ACCEPTED, REFUSED, RESOLUTIONS
from support import TOP

HERE = TOP / "tests" / "integration"
POM = HERE / "avro-pom.xml"
JARS = CACHE / "avro"


def fetch_jars():
    stamp = JARS / "pom"
    if not stamp.exists() or stamp.read_text() != POM.read_text():
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
        run("mvn", "-q", "-B", "-f", POM, goal, f"-DoutputDirectory={JARS}")
        stamp.write_text(POM.read_text())


@pytest.fixture(scope="module")
def java():
    """A function that gives a file's records as Java reads them, or the text of Java's error."""
    fetch_jars()
    command = ["java", "-XX:TieredStopAtLevel=1", "-cp", f"{JARS}/*", HERE / "AvroJudge.java"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, encoding="utf-8", **pipes) as process:

        def ask(file="", schema=""):
            print(file, schema, sep="\t", file=process.stdin, flush=True)
            answer = process.stdout.readline()
            return answer if answer.startswith("!") else json.loads(answer)

        yield ask


@pytest.mark.parametrize("name", REFUSED)
def test_java_refuses_the_schema(java, lab, name):
    assert "Exception" in java(schema=lab.write("schema.avsc", REFUSED[name][0]))


@pytest.mark.parametrize("name", ACCEPTED)
def test_java_takes_the_schema(java, lab, name):
    assert java(schema=lab.write("schema.avsc", ACCEPTED[name])) == []


@pytest.mark.parametrize("name", RESOLUTIONS)
def test_java_resolves_alike(java, lab, name):
    writer, value, reader, expected = RESOLUTIONS[name]
    assert java(lab.file(writer, [value]), lab.write("reader.avsc", reader)) == [expected]


@pytest.mark.parametrize("name", valid_files())
def test_java_reads_copies_of_the_corpus_as_it_reads_the_corpus(java, tmp_path, name):
    source = CORPUS / name
    expected = java(source)
    assert isinstance(expected, list), expected
    assert java(copy_whole(source, tmp_path / "whole.avro")) == expected
    assert java(copy_through_columns(source, tmp_path / "columns.avro")) == expected
