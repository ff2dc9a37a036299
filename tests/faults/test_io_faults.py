"""Spoils the Nth call of each kind, for every N, until a run makes fewer calls than that.

Whatever happens, the output is the old file or the whole new one, nothing else stays in its
folder, and a run that succeeds has every row.
"""

import errno
import itertools
import json
import os
import resource
import shutil
import signal
import subprocess
from functools import cache

import avro.datafile
import avro.io
import pytest
from avro_bytes import container, encode, record
from support import rowmill, step, transformation

SCHEMA = record(n="long", text="string")
OLD = b"n,text\n-1,old\n"


def rows(start, stop):
    return [{"n": n, "text": f"{n:x}".ljust(4000, ".")} for n in range(start, stop)]


# Enough bytes for several jobs, and so for several reads and writes.
ROWS = rows(0, 300)


def as_csv(values):
    return b"n,text\n" + "".join(f"{row['n']},{row['text']}\n" for row in values).encode()


@cache
def inputs():
    """The files of each kind of source, and the flags that read them."""
    blocks = [ROWS[start : start + 100] for start in range(0, len(ROWS), 100)]
    schema = {".schema": json.dumps(SCHEMA).encode()}
    return {
        "container": ({"a": container(SCHEMA, *blocks), **schema}, []),
        "folder": (
            {
                "a/rows": container(SCHEMA, ROWS[:1]),
                "b/rows": container(SCHEMA, ROWS[1:], codec="deflate"),
            },
            [],
        ),
        "binary": (
            {"a": b"".join(encode(SCHEMA, row) for row in ROWS), **schema},
            ["--format=binary-datum", "--schema={}/.schema"],
        ),
        "json": (
            {"a": "\n".join(map(json.dumps, ROWS)).encode(), **schema},
            ["--format=json-datum", "--schema={}/.schema"],
        ),
    }


class Job:
    """A run from `data/in` to a file in `data/out`, which has an old one of that name."""

    def __init__(self, top, source="container", to="csv", *flags):
        self.top = top
        self.files, source_flags = inputs()[source]
        self.input = top / "data" / "in"
        self.output = top / "data" / "out" / f"rows.{to}"
        self.output.parent.mkdir(parents=True)
        location = self.input / ("*/rows" if source == "folder" else "a")
        source_flags = [each.format(self.input) for each in source_flags]
        self.words = ["read", location, "-o", self.output, *source_flags, *flags]
        self.expected = as_csv(ROWS)
        self.write_input()

    def write_input(self):
        for name, content in self.files.items():
            (self.input / name).parent.mkdir(parents=True, exist_ok=True)
            (self.input / name).write_bytes(content)

    def is_old(self):
        return self.output.read_bytes() == OLD

    def is_whole(self):
        if self.output.suffix == ".avro":
            with avro.datafile.DataFileReader(
                self.output.open("rb"), avro.io.DatumReader()
            ) as file:
                return list(file) == ROWS
        return self.output.read_bytes() == self.expected

    def others(self):
        return [each for each in self.output.parent.iterdir() if each != self.output]

    def sweep(self, call, action, value=0, **more):
        """Yields the result of each run in which the fault has struck."""
        mark = self.top / "mark"
        env = {
            "LD_PRELOAD": f"{os.environ['G_TEST_BUILDDIR']}/tests/faults/.libs/inject.so",
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
            "FAULT_FOLDER": str(self.top / "data"),
            "FAULT_MARK": str(mark),
            "FAULT_CALL": call,
            "FAULT_ACTION": action,
            "FAULT_VALUE": str(int(value)),
            **more,
        }
        for n in itertools.count(1):
            self.output.write_bytes(OLD)
            result = rowmill(*self.words, status=None, env={**env, "FAULT_AT": str(n)})
            if not mark.exists():
                break
            shutil.rmtree(mark)
            yield result
        assert n > 1, f"no call of the kind {call} was seen"
        assert result.status == 0, result.err
        assert self.is_whole()
        assert self.others() == []

    def assert_failed(self, result, cause):
        assert result.status == 1, result.err
        assert cause in result.err
        assert self.is_old()
        assert self.others() == []

    def assert_failed_or_whole(self, result, cause):
        """For a call that the run can do without."""
        if result.status != 0:
            self.assert_failed(result, cause)
        else:
            assert self.is_whole(), result.err
            assert self.others() == []


ONE, SEVERAL, SKIP = "--threads=1", "--threads=3", "--on-error=skip"
READINGS = [
    ("container", "csv", ONE),
    ("container", "csv", ONE, SKIP),
    ("container", "avro", SEVERAL),
    ("container", "csv", SEVERAL, SKIP),
    ("folder", "csv", SEVERAL, SKIP),
    ("binary", "csv", SEVERAL, SKIP),
    ("json", "csv", ONE, SKIP),
]
WRITINGS = [
    ("container", "csv", ONE),
    ("container", "csv", SEVERAL, SKIP),
    ("container", "avro", ONE, SKIP),
    ("container", "avro", SEVERAL),
]
EIO = os.strerror(errno.EIO)


def jobs(cases):
    return pytest.mark.parametrize("job", cases, ids=" ".join, indirect=True)


@pytest.fixture
def job(request, tmp_path):
    return Job(tmp_path, *request.param)


@jobs(READINGS)
def test_a_failed_read_is_never_skipped(job):
    for result in job.sweep("read", "fail", errno.EIO):
        job.assert_failed(result, EIO)
        assert str(job.input) in result.err


@jobs([("folder", "csv", ONE, SKIP)])
@pytest.mark.parametrize("call", ["open", "stat", "list"])
def test_a_file_that_cannot_be_reached_is_never_left_out(job, call):
    for result in job.sweep(call, "fail", errno.EIO):
        job.assert_failed_or_whole(result, EIO)


@jobs([("container", "csv", SEVERAL)])
@pytest.mark.parametrize("call", ["read", "write"])
@pytest.mark.parametrize("fault", [("halve", 0), ("fail", errno.EINTR)], ids=["short", "EINTR"])
def test_a_short_or_interrupted_call_changes_nothing(job, call, fault):
    for result in job.sweep(call, *fault):
        assert (result.status, result.err) == (0, "")
        assert job.is_whole()


@jobs(WRITINGS)
@pytest.mark.parametrize(("action", "code"), [("fail", errno.EIO), ("keep-failing", errno.ENOSPC)])
def test_a_failed_write(job, action, code):
    for result in job.sweep("write", action, code):
        job.assert_failed(result, f"{job.output}: {os.strerror(code)}")


FILE_SYSTEMS = pytest.mark.parametrize(
    "more", [{}, {"FAULT_NO_TMPFILE": "1"}], ids=["nameless", "named"]
)


@jobs(WRITINGS[1:3])
@FILE_SYSTEMS
def test_a_failure_while_publishing(job, more):
    for result in job.sweep("name", "fail", errno.ENOSPC, **more):
        job.assert_failed(result, os.strerror(errno.ENOSPC))

    outcomes = []
    for result in job.sweep("sync", "fail", errno.EIO, **more):
        assert (result.status, EIO in result.err, job.others()) == (1, True, [])
        outcomes.append("old" if job.is_old() else job.is_whole() and "whole")
    # The folder is synced after the file has its name, and by then the old one is gone.
    assert (set(outcomes[:-1]), outcomes[-1]) == ({"old"}, "whole")


def test_each_folder_that_is_made_is_synced(tmp_path):
    job = Job(tmp_path)
    made = job.output.parent / "x"
    steps = (
        step("Read", "avro-input", source=[job.input / "a"]),
        step("Deep", "text-output", file=made / "y/z.csv", make_folders=True),
    )
    job.words = ["run", transformation(tmp_path / "job.json", *steps)]
    job.is_whole = lambda: (made / "y/z.csv").read_bytes() == job.expected
    job.others = list
    reached = []
    for result in job.sweep("sync", "fail", errno.EIO):
        assert (result.status, EIO in result.err) == (1, True)
        reached.append(len(list(made.rglob("*"))))
        shutil.rmtree(made)
    # After making x, after making y, before z.csv has its name, and after that.
    assert reached == [0, 1, 1, 2]


@jobs(WRITINGS[:1])
def test_a_failed_write_leaves_no_named_draft(job):
    for result in job.sweep("write", "fail", errno.EDQUOT, FAULT_NO_TMPFILE="1"):
        job.assert_failed(result, os.strerror(errno.EDQUOT))


@jobs(WRITINGS)
def test_a_full_device(job):
    words = [*job.words[:3], "/dev/full", f"--to={job.output.suffix[1:]}", *job.words[4:]]
    assert os.strerror(errno.ENOSPC) in rowmill(*words, status=1).err


@jobs(WRITINGS[1:3])
def test_a_limit_on_file_size(job):
    rowmill(*job.words)
    size = job.output.stat().st_size
    for limit in (0, size // 2, size - 1):
        job.output.write_bytes(OLD)
        done = subprocess.run(
            ["rowmill", *job.words],
            capture_output=True,
            text=True,
            preexec_fn=lambda n=limit: resource.setrlimit(resource.RLIMIT_FSIZE, (n, n)),
            timeout=120,
        )
        assert (done.returncode, job.is_old(), job.others()) == (1, True, []), done.stderr


@jobs([READINGS[1], READINGS[2], *READINGS[5:]])
def test_a_file_that_shrinks_while_it_is_read(job):
    """Each cut leaves a valid file, so only its first size tells that rows are gone."""
    content = job.files["a"]
    if content.startswith(b"Obj"):
        size = len(container(SCHEMA, ROWS[:100]))
        # With no schema the file is opened twice, and a cut in between is one before the reading.
        job.words.append(f"--schema={job.input}/.schema")
    else:
        size = content.find(b"\n") + 1 if content[:1] == b"{" else len(encode(SCHEMA, ROWS[0]))
    statuses = []
    # The schema file is not the one to cut.
    for result in job.sweep("read", "shrink", size, FAULT_FOLDER=str(job.input / "a")):
        job.assert_failed_or_whole(result, "cut short")
        job.write_input()
        statuses.append(result.status)
    # A cut does no harm once the bytes after it have been read.
    assert statuses[0] == 1


@jobs([WRITINGS[0], WRITINGS[3]])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal(job, number):
    for call in ("read", "write", "sync"):
        for result in job.sweep(call, "signal", number):
            assert result.status in (0, -number), result.err
            assert job.is_whole() if result.status == 0 else job.is_old() or job.is_whole()
            assert job.others() == []


@jobs(WRITINGS[:1])
def test_a_kill_while_publishing(job):
    """Linux cannot link over a name, so for one call the whole new file has a hidden one."""
    strays = []
    for result in job.sweep("name", "signal", signal.SIGKILL):
        assert (result.status, job.is_old()) == (-signal.SIGKILL, True)
        for each in job.others():
            strays.append((each.name[0], each.read_bytes() == job.expected))
            each.unlink()
    assert strays == [(".", True)]


@pytest.mark.parametrize(("call", "code"), [("read", errno.EIO), ("write", errno.ENOSPC)])
def test_csv_input_with_an_error_hop_and_an_output_that_appends(tmp_path, call, code):
    job = Job(tmp_path)
    (job.input / "a").write_bytes(as_csv(ROWS[:60]))
    steps = [
        step("Read", "csv-input", source=[job.input / "a"]),
        step("Write", "text-output", file=job.output, append=True),
        step("Bad", "dummy"),
    ]
    hops = [{"from": "Read", "to": "Write"}, {"from": "Read", "to": "Bad", "error": True}]
    job.words = ["run", transformation(job.input / "job.json", *steps, hops=hops)]
    job.expected = OLD + as_csv(ROWS[:60]).partition(b"\n")[2]
    for result in job.sweep(call, "fail", code):
        job.assert_failed_or_whole(result, os.strerror(code))
