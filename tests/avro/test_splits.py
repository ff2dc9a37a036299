"""However a file is cut into byte ranges, the splits together give each record exactly once."""

import itertools
import random

import pytest
from avro_bytes import CODECS, SYNC, block, encode, header, record
from bench.workloads import NESTED
from support import read, rowmill, step, transformation

SCHEMA = record(n="long", filler="bytes")


class File:
    """A container whose records count from 0, and the offset of the marker before each one."""

    def __init__(self, lab, counts, codec="null", metadata=None, filler=bytes):
        self.data = header(SCHEMA, codec, metadata)
        self.markers = [len(self.data) - len(SYNC)]
        self.owners = []
        for count in counts:
            numbers = range(len(self.owners), len(self.owners) + count)
            datums = b"".join(encode(SCHEMA, {"n": n, "filler": filler()}) for n in numbers)
            self.owners += [self.markers[-1]] * count
            self.data += block(count, datums, codec)
            self.markers.append(len(self.data) - len(SYNC))
        self.path = lab.write("data.avro", self.data)

    def numbers_in(self, start, end):
        """A block belongs to the range that holds the first byte of the marker before it."""
        return [n for n, owner in enumerate(self.owners) if start <= owner < end]


def ranges_between(cuts, size):
    return list(itertools.pairwise([0, *sorted(cuts), size]))


def read_splits(path, ranges, **settings):
    """The rows of each range in turn, from one run that has a step for each."""
    steps = [
        step(f"Split {n}", "avro-input", source=[path], split=f"{start}:{end - start}", **settings)
        for n, (start, end) in enumerate(ranges)
    ]
    hops = [{"from": each["name"], "to": "Out"} for each in steps]
    out = step("Out", "text-output", file="-", format="jsonl")
    flow = transformation(path.with_name("splits.json"), *steps, out, hops=hops)
    return rowmill("run", flow, "--threads=1").rows


def numbers_of(path, ranges, **settings):
    return [row["n"] for row in read_splits(path, ranges, fields=[{"path": "n"}], **settings)]


@pytest.mark.parametrize("codec", CODECS)
@pytest.mark.parametrize("seed", range(4))
def test_any_cutting_gives_each_record_once(lab, codec, seed):
    rng = random.Random(f"{codec} {seed}")
    # A long record puts a marker beyond what one search reads, and a near copy must not count.
    sizes = [0, 3, 40, 40, 900] + [30_000] * (seed == 0)
    file = File(
        lab,
        [rng.choice([0, 0, 1, 2, 7]) for _ in range(rng.randint(1, 16))],
        codec,
        {"copy": SYNC * 2, "last": SYNC} if seed % 2 else None,
        lambda: rng.randbytes(rng.choice(sizes)) + SYNC[: rng.randrange(len(SYNC))],
    )
    size = len(file.data)
    near_markers = [min(at + shift, size) for at in file.markers for shift in range(-2, 19)]
    cuttings = [
        ranges_between(rng.choices(places, k=rng.randrange(12)), size)
        for places in (range(size + 1), near_markers)
        for _ in range(6)
    ]

    found = numbers_of(file.path, [each for cutting in cuttings for each in cutting])
    assert found == list(range(len(file.owners))) * len(cuttings)


def test_each_byte_as_a_split_and_as_a_cut(lab):
    file = File(lab, [2, 0, 0, 1, 3, 0], metadata={"copy": SYNC, "last": SYNC})
    size = len(file.data)

    assert numbers_of(file.path, ranges_between(range(1, size), size)) == list(range(6))
    for ranges in ([(0, cut) for cut in range(size)], [(cut, size) for cut in range(size)]):
        expected = [n for start, end in ranges for n in file.numbers_in(start, end)]
        assert numbers_of(file.path, ranges) == expected


def test_marker_across_the_end_of_a_search(lab):
    file = File(lab, [1, 1], filler=lambda: bytes(70_000))
    starts = range(file.markers[1] - 65_536 - 40, file.markers[1] - 65_536 + 24)

    assert numbers_of(file.path, [(start, len(file.data)) for start in starts]) == [1] * len(starts)


def test_splits_of_a_pipe(lab):
    file = File(lab, [2, 0, 3, 1], filler=lambda: bytes(100_000))
    cuts = [file.markers[0] + 1, file.markers[1], file.markers[2] + 7, len(file.data) - 3]

    for start, end in ranges_between(cuts, 10 * len(file.data)):
        rows = read("-", "--field=n", f"--split={start}:{end - start}", stdin=file.data)
        assert [row["n"] for row in rows] == file.numbers_in(start, end)


@pytest.mark.parametrize("split", ["0:0", "100000:5", f"{2**63 - 1}:{2**63 - 1}"])
def test_range_without_blocks_has_the_columns(lab, split):
    assert rowmill("read", File(lab, [2]).path, "--split", split).out == "n,filler\n"


@pytest.mark.parametrize("split", ["5", "-1:4", "1:2:3", "1k:2k"])
def test_wrong_split(lab, split):
    assert "two numbers of bytes" in lab.error(File(lab, [1]).path, f"--split={split}", status=2)


def test_damaged_marker_loses_no_more_than_in_one_read(lab):
    file = File(lab, [2, 2, 2, 2])
    damaged = bytearray(file.data)
    damaged[file.markers[2] + 5] ^= 1
    path, size = lab.write("damaged.avro", bytes(damaged)), len(damaged)
    whole = [row["n"] for row in read(path, "--on-error=skip")]
    cuts = range(file.markers[0] - 1, size)
    ranges = [each for cut in cuts for each in ranges_between([cut], size)]

    assert whole == [0, 1, 4, 5, 6, 7]
    assert numbers_of(path, ranges, on_error="skip") == whole * len(cuts)
    assert "sync marker" in lab.error(path, f"--split={file.markers[1]}:1")


def test_cut_file_fails_the_split_of_its_last_block(lab):
    file = File(lab, [2, 2])
    path = lab.write("cut.avro", file.data[:-20])

    assert numbers_of(path, [(0, file.markers[1])]) == [0, 1]
    assert "cut short" in lab.error(path, f"--split={file.markers[1]}:1")


def test_a_thousand_splits_of_the_nested_workload(lab):
    rng = random.Random(1000)
    orders = [NESTED.make_record(rng, n) for n in range(2000)]
    blocks = [orders[first : first + 5] for first in range(0, len(orders), 5)]
    path = lab.file(NESTED.schema, *blocks, codec="deflate")
    size = path.stat().st_size
    ranges = ranges_between([size * n // 1000 for n in range(1, 1000)], size)
    paths = ["id", "customer.email", "items[*].sku", "items[*].price", "tags"]

    rows = read_splits(path, ranges, fields=[{"path": each} for each in paths])
    assert [tuple(row.values()) for row in rows] == [
        (order["id"], order["customer"]["email"], item["sku"], item["price"], order["tags"])
        for order in orders
        for item in order["items"]
    ]
