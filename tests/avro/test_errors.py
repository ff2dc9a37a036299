"""Damaged input: what the message says, and what `--on-error skip` keeps."""

import pytest
from avro_bytes import (
    CODECS,
    SYNC,
    Raw,
    array,
    block,
    container,
    enum,
    fixed,
    header,
    logical,
    long,
    mapping,
    raw,
    record,
    sized,
)
from messages import assert_holds
from support import rowmill

N = record(n="int")
HEAD = header(N)


def numbers_of(result):
    return [row["n"] for row in result.rows]


@pytest.mark.usefixtures("on_both_code_paths")
@pytest.mark.parametrize("paths", [[], ["items[*].sku"], ["id"]], ids=["json", "expand", "skip"])
def test_a_message_says_where(lab, paths):
    schema = record(id="int", items=array(record("Item", sku="string")))
    good = {"id": 1, "items": [{"sku": "a"}]}
    bad = {"id": 2, "items": [{"sku": "a"}, {"sku": "b"}, {"sku": Raw(long(500))}]}
    file = lab.file(schema, [good], [good], [good] * 16 + [bad], name="orders.avro")
    offset = len(container(schema, [good], [good]))
    error = lab.error(file, *paths)
    assert_holds(error, "orders.avro", "block 3", f"byte {offset}", "record 17", "items[2].sku")


# A schema, bytes that are wrong for it, and what the message quotes.
BAD_VALUES = {
    "boolean": ("boolean", raw("07"), ["7"]),
    "int-too-large": ("int", Raw(long(2**31)), []),
    "long-too-long": ("long", raw("FF" * 10 + "01"), []),
    "long-overflow": ("long", raw("FF" * 9 + "02"), []),
    "long-cut": ("long", raw("FF FF"), []),
    "double-cut": ("double", raw("00 00 00"), []),
    "fixed-cut": (fixed("F", 100), raw("00"), []),
    "negative-length": ("string", Raw(long(-5)), ["-5"]),
    "huge-length": ("bytes", Raw(long(2**62)), []),
    "enum-too-large": (enum("E", "A", "B"), Raw(long(55)), ["55"]),
    "enum-negative": (enum("E", "A", "B"), Raw(long(-1)), ["-1"]),
    "branch-of-nullable": (["null", "long"], Raw(long(55) + b"\0"), ["55"]),
    "branch-negative": (["null", "int", "string"], Raw(long(-1)), ["-1"]),
    "array-with-no-end": (array("int"), raw("02 02"), []),
    "array-huge-count": (array("int"), Raw(long(2**62)), []),
    "array-least-count": (array("int"), Raw(long(-(2**63)) + b"\0\0"), []),
    "array-negative-size": (array("int"), raw("01 01 02 00"), []),
    "map-key-cut": (mapping("int"), raw("02 7E 61"), []),
}


@pytest.mark.usefixtures("on_both_code_paths")
@pytest.mark.parametrize("name", BAD_VALUES)
def test_bad_value(lab, name):
    schema, datum, quoted = BAD_VALUES[name]
    file = lab.file(record(n="int", culprit=schema), [{"n": 1, "culprit": datum}])
    error = lab.error(file).replace(str(lab.folder), "")
    assert_holds(error, "data.avro", "block 1", "culprit", *quoted)


@pytest.mark.parametrize("name", BAD_VALUES)
def test_bad_value_that_is_only_skipped(lab, name):
    schema, datum, _ = BAD_VALUES[name]
    file = lab.file(record(n="int", culprit=schema), [{"n": 1, "culprit": datum}])
    assert_holds(lab.error(file, "n"), "data.avro", "block 1")


def test_a_collection_is_read_by_its_items_and_not_by_its_stated_size(lab):
    schema, datum = record(a=array("int"), n="int"), raw("01 04 02 00 0E")
    assert lab.cells(schema, [datum], "a[*]", "n") == [(1, 7)]
    assert lab.cells(schema, [datum], "n") == [(7,)]


def test_a_big_decimal_that_is_cut_short_is_reported(lab):
    file = lab.file(record(sum=logical("bytes", "big-decimal")), [{"sum": b"\x7e\x01"}])
    result = lab.read(file, status=None)
    assert result.rows in ([], [{"sum": None}])
    assert_holds(result.err, "sum")


BAD_BLOCKS = {
    "too-few-records": block(3, b"\4\4"),
    "bytes-left-over": block(1, b"\4\4"),
    "bytes-and-no-records": block(0, b"\4"),
    "negative-count": long(-1) + sized(b"\4") + SYNC,
    "huge-count": block(2**62, b"\4"),
    "negative-size": long(1) + long(-1) + b"\4" + SYNC,
    "size-too-small": long(2) + long(1) + b"\4\4" + SYNC,
    "size-too-large": long(1) + long(9) + b"\4" + SYNC,
    "size-past-the-end": long(1) + long(500_000_000) + b"\4" + SYNC,
    "bad-last-record": block(3, b"\4\4\xff"),
    "rubbish": b"\xff" * 100_000 + SYNC,
}


@pytest.mark.parametrize("name", BAD_BLOCKS)
def test_bad_block_between_two_good_ones(lab, name):
    first = HEAD + block(1, b"\2")
    data = first + BAD_BLOCKS[name] + block(1, b"\6")
    file = lab.write("data.avro", data)
    assert_holds(lab.error(file), "data.avro", "block 2", f"byte {len(first)}")

    for source, options in ((file, {}), ("-", {"stdin": data})):
        result = lab.read(source, "--on-error=skip", **options)
        assert numbers_of(result) == [1, 3]
        assert_holds(result.err, "block 2")


@pytest.mark.parametrize("codec", list(CODECS)[1:])
@pytest.mark.parametrize("damage", ["cut", "rubbish"])
def test_block_that_does_not_decompress(lab, codec, damage):
    packed = CODECS[codec](b"\4" * 50)
    bad = long(50) + sized(packed[:-3] if damage == "cut" else b"\xff" * 20) + SYNC
    good = block(1, b"\2", codec)
    file = lab.write("data.avro", header(N, codec) + good + bad + good)
    assert_holds(lab.error(file), "block 2", codec)
    assert numbers_of(lab.read(file, "--on-error=skip")) == [1, 1]


def test_snappys_checksum_is_checked(lab):
    packed = CODECS["snappy"](b"\2")[:-4] + CODECS["snappy"](b"\4")[-4:]
    file = lab.write("data.avro", header(N, "snappy") + long(1) + sized(packed) + SYNC)
    assert_holds(lab.error(file), "block 1", "checksum")


def test_a_changed_sync_marker_names_its_block(lab):
    data = HEAD + block(1, b"\2") + block(1, b"\4")[:-1] + b"!" + block(1, b"\6")
    assert_holds(lab.error(lab.write("data.avro", data)), "block 2", "sync")


def test_a_file_cut_in_a_block_is_an_error(lab):
    file = lab.write("data.avro", (HEAD + block(1, b"\2") + block(3, b"\4\4\4"))[:-17])
    assert_holds(lab.error(file), "data.avro", "block 2")
    result = lab.read(file, "--on-error=skip")
    assert numbers_of(result) == [1]
    assert_holds(result.err, "data.avro", "block 2")


@pytest.mark.parametrize("threads", [1, 4])
def test_the_first_damaged_block_is_the_one_reported(lab, threads):
    blocks = [block(2, b"\2\xff" if n in (30, 31, 90) else long(n) * 2) for n in range(100)]
    file = lab.write("data.avro", HEAD + b"".join(blocks))
    assert_holds(lab.error(file, f"--threads={threads}"), "block 31 ")
    kept = numbers_of(lab.read(file, "--on-error=skip", f"--threads={threads}"))
    assert kept == [n for n in range(100) for _ in "12" if n not in (30, 31, 90)]


def test_rows_that_left_a_huge_damaged_block_are_counted(lab):
    count = 6_000_000
    file = lab.write("data.avro", HEAD + block(count, b"\2" * (count - 1)) + block(1, b"\4"))
    result = rowmill("read", file, "--on-error=skip")
    n_left = result.raw.count(b"\n") - 2
    assert result.raw.endswith(b"\n2\n")
    assert_holds(result.err.replace(",", ""), "block 1", *([n_left] if n_left else []))


@pytest.mark.parametrize(
    ("content", "facts"),
    [
        (b"", []),
        (b"id,name\n1,x\n", []),
        (b'{"type": "int"}', []),
        (b"Obj\x02" + HEAD[4:], []),
        (HEAD[:-3], ["header"]),
        (b"Obj\x01\0" + SYNC, ["schema"]),
        (header(b'{"type": "record"'), ["schema"]),
        (header(record(n="integer")), ["integer"]),
        (b"Obj\x01" + long(2**60) + long(2**60), ["header"]),
    ],
    ids=lambda value: "",
)
def test_a_file_with_no_good_header(lab, content, facts):
    assert_holds(lab.error(lab.write("data.avro", content)), "data.avro", *facts)


def test_skip_passes_over_a_file_with_no_good_header(lab):
    lab.write("in/1.avro", b"rubbish")
    lab.file(N, [{"n": 2}], name="in/2.avro")
    assert_holds(lab.error(lab.folder / "in"), "1.avro")
    result = lab.read(lab.folder / "in", "--on-error=skip")
    assert numbers_of(result) == [2]
    assert_holds(result.err, "1.avro")


def test_a_damaged_block_goes_down_an_error_hop(lab):
    file = lab.write("data.avro", HEAD + block(1, b"\2") + block(2, b"\4") + block(1, b"\6"))
    assert numbers_of(lab.run(None, source=[file], error_hop=True)) == [1, 3]
    (rejected,) = lab.rejected
    assert_holds(rejected["error_description"], "data.avro", "block 2")


def test_a_failed_run_leaves_the_old_output(lab):
    file = lab.write("in/data.avro", HEAD + block(50_000, b"\2" * 50_000) + block(2, b"\4"))
    old = lab.write("out/rows.csv", "old")
    rowmill("read", file, "-o", old, status=1)
    assert [(each, each.read_text()) for each in old.parent.iterdir()] == [(old, "old")]


def test_a_message_does_not_pass_control_characters_to_the_terminal(lab):
    assert "\x1b" not in lab.error(lab.write("data.avro", header(N, "\x1b[2J")))


NOT_UTF8 = [b"a\xffb", b"\xc3", b"\xa9", b"\xc0\xaf", b"\xed\xa0\x80", b"\xf4\x90\x80\x80"]


@pytest.mark.usefixtures("on_both_code_paths")
def test_bytes_that_are_not_utf8_are_replaced_and_counted(lab):
    """Two neighbours, C3 and A9, would be a character if the column were checked as a whole."""
    texts = [b"fine " * 20, *NOT_UTF8, b"x" * 63 + b"\xe2\x82", "é".encode()]
    file = lab.file(
        record(good="string", words="string"), [{"good": "é", "words": t} for t in texts]
    )
    result = lab.read(file, "--replace-invalid-utf8")
    assert [row["good"] for row in result.rows] == ["é"] * len(texts)
    for row, text in zip(result.rows, texts, strict=True):
        # How many replacements stand for a run of bad bytes is left open.
        assert set(row["words"]) == set(text.decode(errors="replace"))
        assert row["words"].replace("\ufffd", "") == text.decode(errors="ignore")
    assert_holds(result.err, "words", "7", "UTF-8")
    assert "good" not in result.err


@pytest.mark.usefixtures("on_both_code_paths")
def test_two_halves_of_a_character_in_neighbouring_rows(lab):
    result = lab.read(lab.file("string", [b"a\xc3", b"\xa9b"]), "--replace-invalid-utf8")
    assert result.rows == [{"field0": "a\ufffd"}, {"field0": "\ufffdb"}]


@pytest.mark.parametrize(
    ("path", "cell"),
    [("$", {"\ufffd": ["\ufffd"]}), ("[*].@key", "\ufffd"), ("[*][0]", "\ufffd")],
)
def test_bytes_that_are_not_utf8_in_keys_and_json(lab, path, cell):
    file = lab.file(mapping(array("string")), [raw("02 02 FF 02 02 FE 00 00")])
    assert_holds(lab.error(file, f"words={path}"), "words", "not UTF-8", "--replace-invalid-utf8")
    result = lab.read(file, f"words={path}", "--replace-invalid-utf8")
    assert result.rows == [{"words": cell}]
    assert "not UTF-8" in lab.error(file, f"words={path}", "--flatten")
    assert_holds(result.err, "words", "UTF-8")


def test_output_to_null_still_builds_and_checks_every_column(lab):
    schema = record(first="string", n="int", last=["null", "string"])
    file = lab.file(schema, [{"first": b"\xff", "n": 1, "last": raw("02 02 FF")}])
    assert_holds(rowmill("read", file, "--to=null", "--field-error=null").err, "first", "last")
