"""Avro Input's `where`. tests/filter has its syntax and logic."""

import random
import sqlite3

import pytest
from avro_bytes import array, container, encode, logical, record
from support import EXAMPLES, read, rowmill, step, transformation

ORDERS = EXAMPLES / "orders.avro"
PLAIN = record(id="int", text=["null", "string"])


def ids(source, where, *flags):
    return [row["id"] for row in read(source, "--where", where, *flags)]


def write(path, schema, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(container(schema, list(records)))
    return path


@pytest.mark.parametrize(
    ("where", "keeps"),
    [
        (
            "ship.city = 'Oslo' and total > 50",
            lambda order: order["ship"]["city"] == "Oslo" and float(order["total"]) > 50,
        ),
        ("status <> 'SENT'", lambda order: order["status"] != "SENT"),
        ("coupon <> 'SPRING'", lambda order: order["coupon"] not in (None, "SPRING")),
        ("placed < '2026-03-03'", lambda order: order["placed"] < "2026-03-03"),
        ("items[1] is not null", lambda order: len(order["items"]) > 1),
        (
            "items[?(@.sku == 'MUG')].length() > 0",
            lambda order: any(item["sku"] == "MUG" for item in order["items"]),
        ),
    ],
)
def test_every_output_has_the_rows_that_pass(tmp_path, where, keeps):
    orders = rowmill("json", ORDERS).rows
    expected = [order for order in orders if keeps(order)]
    assert 0 < len(expected) < len(orders)
    assert rowmill("json", ORDERS, "--where", where).rows == expected
    assert read(ORDERS, "--where", where) == expected
    assert read(ORDERS, "--where", where, "--field=id") == [{"id": each["id"]} for each in expected]
    rowmill("read", ORDERS, "--where", where, "-o", tmp_path / "out.avro")
    assert rowmill("json", tmp_path / "out.avro").rows == expected


@pytest.mark.parametrize("threads", [1, 2])
def test_expanded_rows_agree_with_sqlite(tmp_path, threads):
    rng = random.Random(7)
    schema = record(id="int", text=["null", "string"], a=array(["null", "int"]))
    records = [
        {
            "id": n,
            "text": rng.choice([None, "", "a", "ab"]),
            "a": [rng.choice([None, 1, 2, 3]) for _ in range(rng.choice([0, 1, 3, 12]))],
        }
        for n in range(3000)
    ]
    file = tmp_path / "in.avro"
    file.write_bytes(container(schema, *(records[n : n + 700] for n in range(0, 3000, 700))))
    database = sqlite3.connect(":memory:")
    database.execute("create table r (id, text, item)")
    rows = [(each["id"], each["text"], item) for each in records for item in each["a"] or [None]]
    database.executemany("insert into r values (?, ?, ?)", rows)

    flags = ["--field=id", "--field=text", "--field=item=a[*]", f"--threads={threads}"]
    rare = "item = 3 and id like '%7' and text is null"
    for where in (
        "item > 1 and text like 'a%'",
        "not item in (1, 2) or id = 9",
        "item is null",
        rare,
    ):
        expected = database.execute(f"select * from r where {where} order by rowid").fetchall()
        assert [tuple(row.values()) for row in read(file, *flags, "--where", where)] == expected
        assert ids(file, where, *flags, "--limit=300") == [row[0] for row in expected[:300]]


@pytest.mark.parametrize(
    ("unit", "where", "expected"),
    [
        ("nanos", "at < '9999-12-31'", [0, 1, 2, 3]),
        ("nanos", "at > '0001-01-01'", [0, 1, 2, 3]),
        ("nanos", "at between '1970-01-01 00:00:00.000000001' and '9999-12-31'", [2, 3]),
        ("nanos", "at not in ('9999-12-31', '1970-01-01 00:00:00.000000001')", [0, 1, 3]),
        ("micros", "at > '1970-01-01 00:00:00.000000999'", [2, 3]),
        ("millis", "at < '1970-01-01 00:00:00.000001'", [0, 1]),
        ("millis", "at in ('1970-01-01 00:00:00.001', '1970-01-01 00:00:00.0001', null)", [2]),
    ],
)
def test_a_time_that_the_columns_unit_cannot_hold(tmp_path, unit, where, expected):
    schema = record(id="int", at=["null", logical("long", f"timestamp-{unit}")])
    ticks = [-(2**63), 0, 1, 2**63 - 1, None]
    file = write(tmp_path / "in.avro", schema, *({"id": n, "at": t} for n, t in enumerate(ticks)))
    assert ids(file, where, "--field=id") == expected


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("raw = 'ab'", [0]),
        ("raw like 'ab'", [0]),
        ("raw like 'YWI%'", []),
        ("raw like '%b'", [0, 1]),
        ("raw like '__'", [0, 2]),
    ],
)
def test_bytes_are_tested_as_they_are(tmp_path, where, expected):
    rows = [{"id": n, "raw": raw} for n, raw in enumerate([b"ab", b"\xf0ab", "é".encode()])]
    assert ids(write(tmp_path / "in.avro", record(id="int", raw="bytes"), *rows), where) == expected


def test_source_info_is_that_of_the_row_that_passed():
    (row,) = read(ORDERS, "--field=id", "--source-info", "--where", "id = 1003")
    assert row == read(ORDERS, "--field=id", "--source-info")[2]


def test_a_variable_is_only_a_value(tmp_path):
    sly = "x' or id > 0 or text = '"
    file = write(tmp_path / "in.avro", PLAIN, {"id": 1, "text": "x"}, {"id": 2, "text": sly})
    for where in "text = ${T}", "text = '${T}'":
        assert ids(file, where, f"--var=T={sly}") == [2]


@pytest.mark.parametrize("flags", [[], ["--field=id"]])
@pytest.mark.parametrize(
    ("where", "complaint"),
    [
        ("id > 1 and ship.cty = 'Oslo'", "where: character 12, at “ship.cty = 'Oslo'”: "),
        ("ship.cty = 'Oslo'", "did you mean ship.city?"),
        ("ship.city = Oslo", "text goes in single quotes"),
        ("id >", "where: at the end: a path or a value is expected"),
        ("id > 'many'", "where: character 6, at “'many'”: “many” is not an Integer"),
        ("ship = 'Oslo'", "a Record cannot be compared as a whole"),
        ("items > 1", "a List cannot be compared as a whole"),
        ("items[:].sku in ('MUG')", "a List cannot be compared as a whole"),
        ("items[*].sku = 'MUG'", "no column expands this [*]"),
    ],
)
def test_a_wrong_expression_points_to_its_place(where, complaint, flags):
    result = rowmill("read", ORDERS, "--where", where, *flags, status=2)
    assert complaint in result.err
    assert result.out == ""


def test_several_conditions_must_all_hold():
    assert ids(ORDERS, "id = 1001 or id > 1002", "--where", "id < 1004") == [1001, 1003]


def test_numbers_in_json_text_compare_as_numbers(tmp_path):
    texts = {1: '{"t": 2, "s": "9"}', 9: '{"t": 10.0, "s": "10"}', 10: '{"t": 9}'}
    file = write(tmp_path / "in.avro", PLAIN, *({"id": n, "text": t} for n, t in texts.items()))
    assert ids(file, "text.json().t > 9") == [9]
    assert ids(file, "text.json().t in (${N}, 9)", "--var=N=10") == [9, 10]
    assert ids(file, "text.json().s > '5'") == [1]
    assert ids(file, "text.json().t < id") == [10]


def test_text_against_a_number_is_warned_of(tmp_path):
    file = write(tmp_path / "in.avro", PLAIN, {"id": 1, "text": "10"})
    assert "“text” is a String" in rowmill("read", file, "--where", "text < 9").err
    assert "09 is not 9" in rowmill("read", file, "--where", "text = 9").err
    assert rowmill("read", file, "--where", "text < '9' or text = '9'").err == ""


def test_a_field_that_some_files_lack_is_null_there(tmp_path):
    write(tmp_path / "a.avro", record(id="int"), {"id": 1})
    write(tmp_path / "b.avro", PLAIN, {"id": 2, "text": "x"})
    assert ids(tmp_path, "text is null") == [1]
    assert rowmill("json", tmp_path, "--where", "text = 'x'").rows == [{"id": 2, "text": "x"}]


def test_a_type_that_only_prints_does_not_change_the_test():
    expected = ids(ORDERS, "placed >= '2026-03-02 13:00'")
    for spec in "placed:String:dd/MM/yyyy=placed", "day:Date=placed":
        assert (
            ids(ORDERS, "placed >= '2026-03-02 13:00'", "--field=id", "--field", spec) == expected
        )


def test_a_tested_value_that_does_not_convert_follows_field_error(tmp_path):
    texts = ["10", "9", "many", "11"]
    file = write(tmp_path / "in.avro", PLAIN, *({"id": n, "text": t} for n, t in enumerate(texts)))
    flags = [file, "--field=id", "--field=n:Integer=text", "--to=jsonl", "--where"]

    failed = rowmill("read", *flags, "n > 9", status=1)
    assert failed.rows == [{"id": 0, "n": 10}]
    assert "“many” is not an Integer" in failed.err
    for choice, where, expected in (
        ("null", "text > 9", [0, 3]),
        ("null", "n is null", [2]),
        ("skip", "n is null or n = 11", [3]),
    ):
        result = rowmill("read", *flags, where, "--field-error", choice)
        assert [row["id"] for row in result.rows] == expected
        assert "“many”" in result.err


def test_a_row_that_does_not_pass_is_not_converted(tmp_path):
    file = write(tmp_path / "in.avro", PLAIN, {"id": 1, "text": "many"}, {"id": 2, "text": "2"})
    assert read(file, "--field=n:Integer=text", "--where", "id = 2") == [{"n": 2}]


@pytest.mark.parametrize(("where", "expected"), [("id > 1", ["c"]), ("id is null", ["a", "d"])])
def test_messages_keep_their_incoming_fields(tmp_path, where, expected):
    datums = [None, 1, 2, None]
    lines = [
        f"{key}," + ("" if n is None else f'"{{""id"": {n}}}"')
        for key, n in zip("abcd", datums, strict=True)
    ]
    decoding = {"source_field": "value", "format": "json-datum", "pass_through": True}
    schema = '{"type": "record", "name": "R", "fields": [{"name": "id", "type": "int"}]}'
    file = transformation(
        tmp_path / "flow.json",
        step("Grid", "data-grid", fields=[{"name": "key"}, {"name": "value"}], rows=lines),
        step("Decode", "avro-input", schema_text=schema, where=where, **decoding),
    )
    assert [row["key"] for row in rowmill("preview", file, "--to=jsonl").rows] == expected


@pytest.fixture
def table(tmp_path):
    """Its year 2022 cannot be read."""
    for n, folder in enumerate(["2023/month=9", "2024/month=9", "2024/month=10"], 1):
        write(tmp_path / f"year={folder}" / "part.avro", PLAIN, {"id": n, "text": None})
    (tmp_path / "year=2022" / "month=1").mkdir(parents=True)
    (tmp_path / "year=2022" / "month=1" / "part.avro").write_text("rubbish")
    return tmp_path


@pytest.mark.parametrize(
    ("where", "flags", "expected"),
    [
        ("year = '2024'", [], [2, 3]),
        ("year > 2022 and (id = 1 or month = 10)", [], [1, 3]),
        ("not (year in (2022, 2023) or id = 2)", [], [3]),
        ("month > 9", ["--field=id", "--field=month:Integer=month"], [3]),
        ("year = 1999", [], []),
    ],
)
def test_a_partition_that_cannot_match_is_never_opened(table, where, flags, expected):
    assert sorted(ids(table, where, *flags)) == expected


def test_a_partition_that_may_match_is_opened(table):
    assert "year=2022" in rowmill("read", table, "--where", "year = 2024 or id = 1", status=1).err


def test_the_columns_are_known_where_no_partition_matches(table):
    assert rowmill("read", table, "--where", "year = 1999").out == "id,text,year,month\n"


@pytest.mark.parametrize("where", ["month > 9", "month > 8"])
def test_a_key_that_is_also_a_field_compares_as_the_field(tmp_path, where):
    for n in 9, 10:
        write(
            tmp_path / f"month={n}" / "part.avro",
            record(id="int", month="int"),
            {"id": n, "month": n},
        )
    assert sorted(ids(tmp_path, where)) == [n for n in (9, 10) if n > int(where[-1])]


def test_bare_datums_in_partitions(tmp_path):
    for n, data in (1, b"\xff"), (2, encode("int", 5)):
        (tmp_path / f"k={n}").mkdir()
        (tmp_path / f"k={n}" / "part.bin").write_bytes(data)
    schema = '{"type": "record", "name": "R", "fields": [{"name": "id", "type": "int"}]}'
    assert ids(tmp_path, "k = 2", "--format=binary-datum", "--schema-text", schema) == [5]


def test_a_few_rows_of_many_with_faults_among_them(tmp_path):
    records = [{"id": n, "text": "bad" if n % 701 == 700 else str(n % 97)} for n in range(5000)]
    file = write(tmp_path / "in.avro", PLAIN, *records)
    flags = [file, "--field=id", "--field=n:Integer=text", "--where=n = 5", "--to=jsonl"]
    expected = [each["id"] for each in records if each["text"] == "5"]

    skipping = rowmill("read", *flags, "--field-error=skip")
    assert [row["id"] for row in skipping.rows] == expected
    failed = rowmill("read", *flags, status=1)
    assert [row["id"] for row in failed.rows] == [n for n in expected if n < 700]
    assert "record 701, column “where n”" in failed.err
