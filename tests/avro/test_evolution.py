"""Files with different schemas, read together with no reader's schema."""

import signal
import subprocess
import time
from pathlib import Path

import pytest
from avro_bytes import enum, record
from messages import assert_holds
from support import shared


def defaulted(schema, name, kind, default, **members):
    field = {"name": name, "type": kind, "default": default, **members}
    return {**schema, "fields": [*schema["fields"], field]}


def folder(lab, *files):
    for number, (schema, value) in enumerate(files, 1):
        lab.file(schema, [value], name=f"t/{number}.avro")
    return lab.folder / "t"


@pytest.mark.parametrize("words", [(), ("cur",)])
def test_a_default_fills_the_files_that_lack_the_field(lab, words):
    rows = lab.read(shared("cases/added-default"), *words).rows
    assert [row["cur"] for row in rows] == ["EUR", "USD"]


def test_defaults_at_any_depth_and_in_any_namespace(lab):
    old, new = (
        record("Item", n="int"),
        defaulted(record("Item", n="int"), "unit", enum("U", "G", "KG"), "KG"),
    )
    schemas = [
        {**record(items={"type": "array", "items": ["null", item]}), "namespace": space}
        for item, space in ((old, "v1"), (new, "v2"))
    ]
    source = folder(
        lab,
        (schemas[0], {"items": [{"n": 1}, None]}),
        (schemas[1], {"items": [{"n": 2, "unit": "G"}]}),
    )
    assert lab.read(source, "u=items[*].unit").rows == [{"u": "KG"}, {"u": None}, {"u": "G"}]


def test_of_two_defaults_the_later_counts_and_a_null_stays(lab):
    base = record(a="int")
    source = folder(
        lab,
        (base, {"a": 1}),
        (defaulted(base, "b", ["int", "null"], 7), {"a": 2, "b": None}),
        (defaulted(base, "b", "int", 8), {"a": 3, "b": 0}),
    )
    assert [row["b"] for row in lab.read(source).rows] == [8, None, 0]


@pytest.mark.parametrize(
    "other",
    [
        defaulted(record("Other"), "b", "int", 7),
        defaulted(record(), "b", "int", "seven"),
        defaulted(record(), "b", "int", 7, aliases=["a"]),
    ],
    ids=["another record", "wrong default", "renamed"],
)
def test_no_value_is_made_up(lab, other):
    source = folder(lab, (record(a="int"), {"a": 1}), (other, {"b": 2}))
    assert lab.read(source).rows == [{"a": 1, "b": None}, {"a": None, "b": 2}]


def test_a_filled_field_is_still_missing_and_pdi_keeps_its_null(lab):
    source = shared("cases/added-default")
    assert_holds(lab.read(source, "--on-missing-field=warn").err, "1.avro", "cur")
    assert lab.run(None, source=[source], pdi="current").rows[0]["cur"] is None


def test_types_that_meet_only_as_string_are_named(lab):
    source = folder(
        lab,
        *[(record(v=kind), {"v": v}) for kind, v in (("int", 1), ("long", 2), ("boolean", True))],
    )
    result = lab.read(source)
    assert [row["v"] for row in result.rows] == ["1", "2", "true"]
    assert_holds(result.err, "1.avro", "3.avro", "String")
    assert lab.read(source, "v:String=v").err == ""
    assert lab.read(source / "[12].avro").err == ""


def test_a_value_that_another_files_type_cannot_hold(lab):
    assert_holds(lab.error(shared("cases/millis-then-nanos")), "1.avro", "2.avro")


def unfolding(depth, doc):
    """A short schema in which the path x.x.x... has 2 to the `depth` routes."""
    kinds = [record("A0", x="int"), record("B0", x="int")]
    for level in range(1, depth):
        kinds = [
            record(f"A{level}", x=kinds),
            record(f"B{level}", x=[f"A{level - 1}", f"B{level - 1}"]),
        ]
    return {**record(x=kinds), "doc": doc}


def get_busy_ticks(process):
    return int(Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11])


@pytest.mark.parametrize("words", [["fields"], ["read", "--field=x" + ".x" * 18]])
def test_a_signal_ends_the_work_on_schemas(lab, words):
    """Left alone, that work would take many minutes."""
    for number in range(500):
        lab.file(unfolding(18, str(number)), name=f"t/{number}.avro")
    with subprocess.Popen(
        ["rowmill", *words, lab.folder / "t"], stdout=subprocess.DEVNULL
    ) as process:
        try:
            while process.poll() is None and get_busy_ticks(process) < 30:
                time.sleep(0.02)
            process.terminate()
            assert process.wait(30) == -signal.SIGTERM
        finally:
            process.kill()
