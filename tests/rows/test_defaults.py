"""No run succeeds after it has changed a value, unless that was asked for."""

import base64

import pytest
from avro_bytes import Branch, array, container, decimal, logical, mapping, record
from support import read, rowmill, shared, step, transformation

NULL_ADVICE = "--field-error=null"


def case(name):
    return shared("cases") / name


def test_a_value_that_does_not_convert_fails_after_the_rows_before_it(lab):
    file = lab.file("string", ["1", "one", "3"])
    result = lab.read(file, "n:Integer=$", status=1)
    assert result.rows == [{"n": 1}]
    assert "record 2, column “n”: “one” is not an Integer" in result.err
    assert NULL_ADVICE in result.err

    result = lab.read(file, "n:Integer=$", NULL_ADVICE)
    assert [row["n"] for row in result.rows] == [1, None, 3]
    assert "n: 1 value did not convert and became null" in result.err


def test_a_version_1_file_with_no_field_error_fails_or_takes_the_error_hop(lab):
    settings = {
        "format": "json-datum",
        "source_field": "datum",
        "schema_text": '"string"',
        "fields": [{"path": "$", "name": "n", "type": "Integer"}],
    }
    incoming = [{"datum": '"1"'}, {"datum": '"one"'}]
    assert NULL_ADVICE in lab.run(incoming, status=1, **settings).err
    assert lab.run(incoming, error_hop=True, **settings).rows == [{"n": 1}]
    assert [row["datum"] for row in lab.rejected] == ['"one"']


@pytest.mark.parametrize("target", ["Date", "Timestamp", "Date:dd/MM/yyyy"])
def test_text_that_does_not_match_a_date_mask_is_null_unless_field_error_is_set(lab, target):
    file = lab.file("string", ["soon", "later"])
    result = lab.read(file, f"due:{target}=$")
    assert result.rows == [{"due": None}] * 2
    assert "due: 2 values did not convert" in result.err
    assert "“soon”" in result.err
    assert "“soon”" in lab.error(file, f"due:{target}=$", "--field-error=fail")


@pytest.mark.parametrize(
    ("text", "target", "fact"),
    [
        ("soon", "Time", "not a Time"),
        ("2024-03-31 02:30", "Timestamp", "clocks skip"),
        ("2024-01-01 00:00:00.1234567", "Timestamp", "six places"),
    ],
)
def test_other_faults_of_times_are_no_exception(lab, text, target, fact):
    assert fact in lab.error(lab.file("string", [text]), f"t:{target}=$", "--timezone=Europe/Paris")


def test_an_unmatched_date_does_not_hide_a_fault_beside_it(lab):
    file = lab.file("string", ["soon"])
    assert "not an Integer" in lab.error(file, "d:Date=$", "n:Integer=$")


def test_latin_1_is_an_error_and_reads_whole_as_binary():
    file = case("latin-1.avro")
    assert "is not UTF-8" in rowmill("read", file, status=1).err
    (name,) = (
        line["path"]
        for line in rowmill("fields", file, "--to=jsonl").rows
        if line["type"] == "String"
    )
    values = [base64.b64decode(row["b"]) for row in read(file, f"--field=b:Binary={name}")]
    assert all(value in file.read_bytes() for value in values)
    assert any(max(value) >= 0x80 for value in values)


@pytest.mark.parametrize("style", ["plain", "avro", "streams"])
def test_json_text_has_no_replacement_character_unless_asked(lab, style):
    file = lab.file(mapping("string"), [{"a": b"caf\xe9"}])
    result = rowmill("json", file, f"--style={style}", status=1)
    assert result.out == ""
    assert "--replace-invalid-utf8" in result.err
    result = rowmill("json", file, f"--style={style}", "--replace-invalid-utf8")
    assert result.rows == [{"a": "caf\ufffd"}]


def test_field_error_null_gives_null_and_no_replacement_character(lab):
    assert lab.read(lab.file("string", [b"\xe9"]), "s=$", NULL_ADVICE).rows == [{"s": None}]


def test_microseconds_need_their_mask(lab):
    file = lab.file("long", [1710757800000005])
    assert "epoch-micros" in lab.error(file, "t:Timestamp=$")
    assert lab.read(file, "t:Timestamp:epoch-micros=$").rows == [
        {"t": "2024-03-18 10:30:00.000005"}
    ]


def test_nanoseconds_are_kept(lab):
    words = ["t:Timestamp:epoch-nanos=$", "c:Time:epoch-nanos=$"]
    assert lab.cells("long", [1], *words) == [
        ("1970-01-01 00:00:00.000000001", "00:00:00.000000001")
    ]


def test_long_then_double_is_a_number():
    values = [value for row in read(case("long-then-double")) for value in row.values()]
    assert [value for value in values if isinstance(value, float)] == [10.0, 9.5]


def test_a_long_that_no_double_holds_does_not_convert(lab):
    lab.file(record(n="long"), [{"n": 2**53 + 1}], name="in/1.avro")
    lab.file(record(n="double"), [{"n": 0.5}], name="in/2.avro")
    assert "“9007199254740993” has more digits" in lab.error(lab.folder / "in")
    assert lab.read(lab.folder / "in", "n:BigNumber=n").rows == [
        {"n": "9007199254740993"},
        {"n": "0.5"},
    ]


def test_millis_then_nanos_never_gives_null():
    assert "9999" in rowmill("read", case("millis-then-nanos"), status=1).err


def test_the_repeated_hour_prints_its_offsets():
    for command in (["read"], ["read", "--to=jsonl"], ["json"]):
        text = rowmill(*command, case("repeated-hour.avro"), "--timezone=Europe/Berlin").out
        assert 0 < text.index("02:30:00.000000+02:00") < text.index("02:30:00.000000+01:00")


def test_a_mask_and_a_local_timestamp_print_no_offset(lab):
    schema = record(
        a=logical("long", "timestamp-millis"), b=logical("long", "local-timestamp-millis")
    )
    words = ["a:String:HH=a", "b", "--timezone=Asia/Tokyo"]
    assert lab.cells(schema, [{"a": 0, "b": 0}], *words) == [("09", "1970-01-01 00:00:00.000")]


FUNCTIONS = ["a=min()", "b=max()", "c=sum()"]
BIG = 10**80


@pytest.mark.parametrize(
    ("item", "values", "expected"),
    [
        ("long", [2**53 + 1, 2**53 + 3, -1], (-1, 2**53 + 3, 2**54 + 3)),
        ("long", [2**63 - 1, 1, -2], (-2, 2**63 - 1, 2**63 - 2)),
        ("int", [2**31 - 1] * 2, (2**31 - 1, 2**31 - 1, 2**32 - 2)),
        (decimal(2, 2), [10, 99, 20], ("0.10", "0.99", "1.29")),
        (decimal(38, 0), [10**38 - 1] * 2, (str(10**38 - 1),) * 2 + (str(2 * 10**38 - 2),)),
        (decimal(90, 0), [BIG, -1], ("-1", str(BIG), str(BIG - 1))),
        (["null", "long", decimal(4, 1)], [None, 2, Branch(2, 15)], ("1.5", "2.0", "3.5")),
        ("float", [1.1, 0.5], (0.5, 1.1, 1.6)),
        ("long", [], (None, None, None)),
    ],
    ids=str,
)
def test_min_max_and_sum_are_exact(lab, item, values, expected):
    words = [word.replace("=", "=v.") for word in FUNCTIONS]
    assert repr(lab.cells(record(v=array(item)), [{"v": values}], *words)) == repr([expected])


def test_a_sum_beyond_64_bits_needs_a_big_number(lab):
    file = lab.file(record(v=array("long")), [{"v": [2**63 - 1, 2]}])
    assert "BigNumber" in lab.error(file, "s=v.sum()")
    assert lab.read(file, "s:BigNumber=v.sum()").rows == [{"s": str(2**63 + 1)}]


def test_a_filter_compares_decimals_exactly(lab):
    schema = record(v=array(record("P", d=decimal(22, 2))))
    value = {"v": [{"d": 10**20 + 1}, {"d": 10**20 + 10}]}
    assert lab.column(schema, [value], f"n=v[?(@.d == {10**18}.1)].length()") == [1]


@pytest.mark.parametrize(("mask", "text"), [("base64", "AmE="), ("hex", "0261")])
def test_an_exported_message_decodes(lab, mask, text):
    steps = [
        step("Grid", "data-grid", fields=[{"name": "m"}], rows=[text]),
        step("Bytes", "select-values", fields=[{"name": "m", "type": "Binary", "format": mask}]),
        step("Out", "avro-input", format="binary-datum", source_field="m", schema_text='"string"'),
    ]
    assert [list(row.values()) for row in preview(lab, steps).rows] == [["a"]]


def preview(lab, steps, **options):
    file = transformation(lab.folder / "flow.json", *steps)
    return rowmill("preview", file, "--step=Out", "--to=jsonl", **options)


def converting_steps(lab, step_id, **settings):
    fields = [{"name": "n", "type": "Integer"}]
    source = [lab.write("in.csv", "n\n1\none\n3\n")]
    if step_id == "csv-input":
        return [step("Out", step_id, source=source, fields=fields, **settings)]
    return [step("In", "csv-input", source=source), step("Out", step_id, fields=fields, **settings)]


@pytest.mark.parametrize("step_id", ["csv-input", "select-values"])
def test_other_steps_say_how_to_get_null(lab, step_id):
    assert "field-error" in preview(lab, converting_steps(lab, step_id), status=1).err
    for choice, expected in [("null", [1, None, 3]), ("skip", [1, 3])]:
        result = preview(lab, converting_steps(lab, step_id, field_error=choice))
        assert [row["n"] for row in result.rows] == expected
        assert "n: 1 value did not convert" in result.err
        assert "“one”" in result.err


def test_select_values_rounds_a_long_only_on_request(lab):
    grid = step("In", "data-grid", fields=[{"name": "n", "type": "Integer"}], rows=[str(2**53 + 1)])
    line = {"name": "n", "type": "Number"}
    preview(lab, [grid, step("Out", "select-values", fields=[line])], status=1)
    result = preview(lab, [grid, step("Out", "select-values", fields=[{**line, "round": True}])])
    assert result.rows == [{"n": 2.0**53}]


@pytest.mark.parametrize(
    ("kind", "text", "is_greater"),
    [("Number", str(2**53), True), ("BigNumber", f"{2**53}.5", True), ("Number", "NaN", False)],
)
def test_filter_rows_compares_a_long_exactly(lab, kind, text, is_greater):
    fields = [{"name": "a", "type": "Integer"}, {"name": "b", "type": kind}]
    steps = [
        step("In", "data-grid", fields=fields, rows=[f"{2**53 + 1},{text}"]),
        step("Out", "filter-rows", conditions=[{"field": "a", "test": ">", "value-field": "b"}]),
    ]
    assert len(preview(lab, steps).rows) == is_greater


@pytest.mark.parametrize("step_id", ["csv-input", "select-values"])
def test_text_becomes_a_local_timestamp_in_other_steps(lab, step_id):
    steps = converting_steps(lab, step_id)
    steps[-1]["settings"]["fields"][0]["type"] = "LocalTimestamp"
    lab.write("in.csv", "n\n2024-03-31 02:30\n")
    file = transformation(lab.folder / "flow.json", *steps, timezone="Europe/Berlin")
    assert rowmill("preview", file, "--step=Out", "--to=jsonl").rows == [
        {"n": "2024-03-31 02:30:00.000"}
    ]


@pytest.mark.parametrize(
    ("kind", "value", "target", "count"),
    [
        ("long", 20240102, "Date:yyyyMMdd", 19724),
        ("int", 20240102, "Date:yyyyMMdd", 19724),
        (decimal(8, 0), 20240102, "Date:yyyyMMdd", 19724),
        ("long", 1704164645678, "Date:yyyyMMdd", 19724),
        ("long", 20240102030405, "Timestamp:yyyyMMddHHmmss", 1704164645000000),
        ("long", 20240102030405678, "Timestamp:yyyyMMddHHmmssSSS", 1704164645678000),
    ],
    ids=str,
)
def test_a_number_that_fills_its_mask_is_no_count(lab, kind, value, target, count):
    out = lab.folder / "out.avro"
    rowmill("read", lab.file(kind, [value]), f"--field=v:{target}=$", "-o", out)
    assert lab.read(out, "--raw-logical-types").rows == [{"v": count}]


def test_a_number_that_fills_its_mask_must_be_a_date(lab):
    assert "of the form yyyyMMdd" in lab.error(lab.file("long", [20240230]), "d:Date:yyyyMMdd=$")


@pytest.mark.parametrize("number", ["1710757800000005", "1710757800", "1710757800.5"])
def test_a_count_in_json_text_does_not_become_null(lab, number):
    file = lab.file(record(body="string"), [{"body": f'{{"t": {number}}}'}])
    assert "epoch-micros" in lab.error(file, "t:Timestamp=body.json().t")


def test_a_time_keeps_a_timestamps_nanoseconds(lab):
    nanos = logical("long", "timestamp-nanos")
    assert lab.column(nanos, [1234567891], "t:Time=$") == ["00:00:01.234567891"]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        (logical("int", "date"), "2024-01-02 03:04:05"),
        (logical("int", "time-millis"), "2024-01-02 03:04:05"),
        (logical("int", "time-millis"), "03:04:05+02:00"),
        (logical("long", "local-timestamp-millis"), "2024-01-02 03:04:05+02:00"),
    ],
    ids=str,
)
def test_a_plain_datum_loses_no_part_of_a_timestamp(lab, kind, text):
    flags = ["--format=json-datum", "--datum-style=plain", lab.schema(record(v=kind))]
    assert text in lab.error(lab.write("plain.json", {"v": text}), *flags)


def test_joined_containers_with_one_marker_give_all_their_columns(lab):
    old = container(record(a="int"), [{"a": 1}])
    new = container(record(a="int", b="string"), [{"a": 2, "b": "x"}])
    rows = lab.read(lab.write("joined.avro", old + new + old)).rows
    assert [(row["a"], row["b"]) for row in rows] == [(1, None), (2, "x"), (1, None)]
