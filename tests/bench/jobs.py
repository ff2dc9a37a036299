"""What the readers are asked to do, and the files and right answers that go with it."""

import hashlib
import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import checksum
import workloads
from avro_bytes import follow, named_types
from workloads import ALERTS, ARTICLES, CHANGES, FLAT, KEYED, NARROW, NESTED, WIDE, Workload

HERE = Path(__file__).resolve().parent
TOP = HERE.parent.parent
RESULTS = TOP / "build" / "bench"
# 1% of the flat workload.
RARE_SCORE = 10


@cache
def data_folder():
    """Where the inputs are kept. A change to the code that makes them empties it."""
    folder = RESULTS / "data"
    sources = [HERE / name for name in ("workloads.py", "checksum.py", "jobs.py")]
    version = hashlib.sha256(b"".join(each.read_bytes() for each in sources)).hexdigest()
    if not (folder / version).exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        (folder / version).touch()
    return folder


def kept(name, write):
    """The path of a file in the data folder, written now unless it is there."""
    path, unfinished = data_folder() / name, data_folder() / "unfinished"
    if not path.exists():
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir()
        write(unfinished / name)
        (unfinished / name).rename(path)
    return path


def project(schema, paths):
    """The reader schema that has only what lies on the paths, given as lists of steps."""
    if not all(paths):
        return schema
    if schema["type"] == "array":
        return {**schema, "items": project(schema["items"], [path[1:] for path in paths])}
    if schema["type"] == "map":
        return schema
    fields = [
        {**field, "type": project(field["type"], below)}
        for field in schema["fields"]
        if (below := [path[1:] for path in paths if path[0] == field["name"]])
    ]
    return {**schema, "fields": fields}


def leaves_of(schema, names, path=""):
    """The path to each single value."""
    schema = follow(schema[1] if isinstance(schema, list) else schema, names)
    if isinstance(schema, str) or schema["type"] not in ("array", "record"):
        return [path.removeprefix(".")]
    if schema["type"] == "array":
        return leaves_of(schema["items"], names, f"{path}[*]")
    return [
        leaf
        for each in schema["fields"]
        for leaf in leaves_of(each["type"], names, f"{path}.{each['name']}")
    ]


@dataclass(frozen=True)
class Layout:
    """A way to put a workload on the disk."""

    suffix: str
    write: Callable


def container(codec):
    return Layout(f"{codec}.avro", partial(workloads.write_container, codec=codec))


PLAIN = container("null")
FRAMED = Layout("framed.avro", partial(workloads.write_messages, prefix=workloads.CONFLUENT_PREFIX))
BARE = Layout("bare.avro", workloads.write_messages)
JSON_DATUMS = Layout("datums.json", workloads.write_json_datums)
SMALL_FILES = Layout("files", workloads.write_small_files)
ONE_BLOCK = Layout("block.avro", workloads.write_one_block)


@dataclass(frozen=True, eq=False)
class Job:
    """`task` is one of:

    columns       build the columns (or a reader's own records) and discard them
    filter        as `columns`, but only of the records with a score below RARE_SCORE
    csv, jsonl    write a text file
    copy          read the records and write them to an uncompressed container
    encode        the same by way of columns; a peer is timed on writing its columns alone
    parquet       write a Parquet file with Snappy, and the writer's other defaults
    table         keep all the columns in memory, in Arrow's layout
    messages      as `columns`, from Confluent-framed messages
    datums        as `columns`, from bare messages, each with a key
    json-datums   as `columns`, from Avro's JSON encoding
    """

    name: str
    title: str
    workload: Workload
    repeats: int
    layout: Layout = PLAIN
    task: str = "columns"
    selection: tuple = ()
    # Whether peers that can use threads are timed with two as well.
    compares_threads: bool = False

    @property
    def paths(self):
        schema = self.workload.schema
        return list(self.selection) or leaves_of(schema, named_types(schema))

    @property
    def is_nested(self):
        """Whether all of a record is read, and that gives nested columns."""
        return not self.selection and any("." in path for path in self.paths)

    def input(self, repeats):
        name = f"{self.workload.name}-x{repeats}-{self.layout.suffix}"
        return kept(name, lambda path: self.layout.write(self.workload, path, repeats))

    def schema_file(self):
        """The schema of the wanted fields."""
        schema = self.workload.schema
        if self.selection:
            schema = project(schema, list(map(checksum.steps_of, self.selection)))
        return kept(f"{self.name}.avsc", lambda path: path.write_text(json.dumps(schema)))

    def expected(self, expanded):
        """The count and checksum of one pool: of its records, or of its rows after expansion."""

        def write(path):
            records = self.workload.records
            if self.task == "filter":
                records = [each for each in records if each["score"] < RARE_SCORE]
            keyed = [
                [each.replace("${key}", workloads.key_of(number)) for each in self.paths]
                if self.task == "datums"
                else self.paths
                for number in range(len(records))
            ]
            rows = (
                row for pair in zip(records, keyed, strict=True) for row in checksum.expand(*pair)
            )
            answer = (
                checksum.of_rows(rows) if expanded else checksum.of_records(records, self.paths)
            )
            path.write_text(json.dumps(answer))

        name = f"{self.name}-{'rows' if expanded else 'records'}.json"
        return tuple(json.loads(kept(name, write).read_text()))


ORDER_LINES = (
    *("id", "customer.name", "customer.address.city"),
    *("items[*].sku", "items[*].quantity", "items[*].price"),
)
FIXED_SLOT = ("id", "slots.slot3.label", "slots.slot3.load")
KEYED_SLOT = ("id", "slots.${key}.label", "slots.${key}.load")

JOBS = [
    Job("flat", "flat", FLAT, 40, compares_threads=True),
    Job("filter", "flat, a filter that keeps 1%", FLAT, 40, task="filter"),
    Job("snappy", "flat, snappy", FLAT, 40, container("snappy")),
    Job("deflate", "flat, deflate", FLAT, 40, container("deflate")),
    Job("zstandard", "flat, zstandard", FLAT, 40, container("zstandard"), compares_threads=True),
    Job("wide", "wide, 3 of 100 fields", WIDE, 20, selection=("c0", "c51", "c97")),
    Job("nested", "nested, expanded", NESTED, 30, selection=ORDER_LINES),
    Job("nested-whole", "nested, no field table", NESTED, 30),
    Job("alerts", "30 records of 50 numbers", ALERTS, 60),
    Job("articles", "long text", ARTICLES, 40),
    Job("narrow", "four columns", NARROW, 80),
    Job("csv", "flat to CSV", FLAT, 20, task="csv", compares_threads=True),
    Job("jsonl", "flat to JSON Lines", FLAT, 20, task="jsonl", compares_threads=True),
    Job("parquet", "flat to Parquet", FLAT, 20, task="parquet", compares_threads=True),
    Job("nested-parquet", "nested to Parquet", NESTED, 15, task="parquet", compares_threads=True),
    Job("table", "flat to an Arrow table", FLAT, 40, task="table"),
    Job("copy", "flat to Avro, copied", FLAT, 40, task="copy"),
    Job("encode", "flat to Avro, from columns", FLAT, 20, task="encode"),
    Job("changes", "change events, as messages", CHANGES, 40, FRAMED, "messages"),
    Job("messages", "flat, Confluent messages", FLAT, 40, FRAMED, "messages"),
    Job("widened", "messages, no reader's schema", FLAT, 40, FRAMED, "messages"),
    Job("fixed-key", "messages, one map key", KEYED, 100, BARE, "datums", FIXED_SLOT),
    Job("lookup", "messages, a lookup per row", KEYED, 100, BARE, "datums", KEYED_SLOT),
    Job("json-datums", "flat, JSON datums", FLAT, 5, JSON_DATUMS, "json-datums"),
    Job("small-files", "flat, in files of 100", FLAT, 10, SMALL_FILES, compares_threads=True),
    Job("one-block", "flat, in one block", FLAT, 41, ONE_BLOCK),
]
