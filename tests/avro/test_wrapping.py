"""Containers that were packed with gzip, joined end to end, or cut."""

import gzip
import random

import pytest
from avro_bytes import SYNC, container, record
from messages import assert_holds
from support import read, rowmill, shared

ID = record(id="int")


def ids(*blocks, sync=SYNC, schema=ID, codec="null"):
    rows = [[{field["name"]: n for field in schema["fields"]} for n in block] for block in blocks]
    return container(schema, *rows, codec=codec).replace(SYNC, sync)


def column(rows):
    return [row["id"] for row in rows]


def test_the_cases():
    assert [list(row.values()) for row in read(shared("cases/concatenated.avro"))] == [[1], [2]]
    assert [list(row.values()) for row in read(shared("cases/wrapped.avro.gz"))] == [[1]]


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        lambda data: gzip.compress(data[:99]) + gzip.compress(data[99:]) + bytes(512),
        lambda data: data,
    ],
    ids=["one member", "two members and padding", "not packed"],
)
def test_a_name_that_ends_in_gz_is_unpacked(lab, pack):
    chance = random.Random(1)
    values = [chance.randbytes(5000).hex() for _ in range(100)]
    data = container(record(id="string"), *[[{"id": each}] for each in values])
    file = lab.write("a.avro.GZ", pack(data))
    assert column(read(file)) == values
    half = len(data) // 2
    parts = [column(read(file, f"--split={start}:{half + 1}")) for start in (0, half + 1)]
    assert all(parts)
    assert parts[0] + parts[1] == values


def test_datums_in_gzip(lab):
    file = lab.write("a.json.gz", gzip.compress(b'{"id": 1}\n{"id": 2}\n'))
    assert column(read(file, "--format=json-datum", lab.schema(ID))) == [1, 2]


def test_damaged_gzip_is_never_fewer_rows(lab):
    whole = gzip.compress(ids([1], [2]))
    for size in range(2, len(whole), 7):
        assert "cut short" in lab.error(lab.write("a.avro.gz", whole[:size]))
    assert "cut short" in lab.error(lab.write("a.avro.gz", whole[:-1]))
    wrong_checksum = whole[:-8] + bytes(4) + whole[-4:]
    for data in (wrong_checksum, whole + b"rubbish"):
        assert_holds(lab.error(lab.write("a.avro.gz", data)), "a.avro.gz", "damaged")


def test_each_joined_container_has_its_own_header(lab):
    wider = record(more="long", id="long")
    data = ids([1], codec="deflate") + ids(sync=b"e" * 16) + ids([2], sync=b"b" * 16, schema=wider)
    file = lab.write("a.avro", data)
    assert read(file) == [{"id": 1, "more": None}, {"id": 2, "more": 2}]
    assert column(read("-", "--field=id", stdin=data)) == [1, 2]
    assert "more" in rowmill("read", "-", stdin=data, status=1).err
    facts = rowmill("info", file, "--json").rows
    assert [(row["codec"], row["records"]) for row in facts] == [
        ("deflate", 1),
        ("null", 0),
        ("null", 1),
    ]
    assert sum(row["size_bytes"] for row in facts) == len(data)


def test_a_cut_in_a_later_header(lab):
    file = lab.write("a.avro", ids([1]) + ids([2])[:20])
    assert_holds(lab.error(file), f"container at byte {len(ids([1]))}", "cut short")
    assert column(lab.read(file, "--on-error=skip").rows) == [1]


@pytest.mark.parametrize("markers", ["ab", "aa", "aba", "abbca"])
@pytest.mark.parametrize("length", [23, 150])
def test_splits_of_joined_containers_give_each_record_once(lab, markers, length):
    data = b"".join(
        ids([2 * i], [2 * i + 1], sync=16 * marker.encode()) for i, marker in enumerate(markers)
    )
    file = lab.write("a.avro", data)
    parts = [column(read(file, f"--split={at}:{length}")) for at in range(0, len(data), length)]
    assert sum(parts, []) == list(range(2 * len(markers)))


def test_one_marker_under_two_headers_cannot_be_split(lab):
    file = lab.write("a.avro", ids([1]) + ids([2], codec="deflate"))
    assert column(read(file)) == [1, 2]
    assert "cannot be split" in lab.error(file, "--split=0:200", "--on-error=skip")


def test_info_shows_a_damaged_file_up_to_the_damage(lab):
    lab.write("t/1.avro", ids([1, 2], [3], [4])[:-5])
    lab.write("t/2.avro", "rubbish")
    lab.write("t/k=v/3.avro", ids([5]))
    result = rowmill("info", lab.folder / "t", "--json", status=1)
    cut, whole = result.rows
    assert (cut["blocks"], cut["records"], cut["size_bytes"]) == (2, 3, len(ids([1, 2], [3])))
    assert (cut["schema"], whole["records"]) == (ID, 1)
    assert_holds(result.err, "1.avro: block 3", "2.avro")


@pytest.mark.parametrize(
    "spoil", [lambda data: data[:-4], lambda data: data[:-8] + bytes(8)], ids=["cut", "checksum"]
)
def test_info_shows_the_header_of_a_damaged_gzip_file(lab, spoil):
    values = [[1 << 60] * 1000] * 30
    file = lab.write("a.avro.gz", spoil(gzip.compress(ids(*values))))
    result = rowmill("info", file, "--json", status=1)
    assert 0 < result.rows[0]["records"] <= 30_000
    assert "gzip data" in result.err
