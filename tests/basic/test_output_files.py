"""What every output does with its file: refusing it, appending to it and publishing it."""

import json
import os
import shutil
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from flows import grid
from support import EXAMPLES, rowmill, step, transformation

ORDERS = (EXAMPLES / "orders.avro").read_bytes()


@pytest.fixture
def folder(tmp_path):
    """`in/a.avro` under three more names, and `links`, a folder of a link to it."""
    for name in ("in", "links"):
        (tmp_path / name).mkdir()
    (tmp_path / "in/a.avro").write_bytes(ORDERS)
    (tmp_path / "soft.avro").symlink_to("in/a.avro")
    (tmp_path / "hard.avro").hardlink_to(tmp_path / "in/a.avro")
    (tmp_path / "links/b.avro").symlink_to("../in/a.avro")
    (tmp_path / "alias").symlink_to("in")
    return tmp_path


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def refused(folder, *words):
    before = snapshot(folder)
    error = rowmill(*words, cwd=folder, status=2).err
    assert snapshot(folder) == before
    return error


def job(folder, *steps, name="job.json"):
    return transformation(folder / name, *steps)


def text(file, name="Write", **settings):
    return step(name, "text-output", file=file, **settings)


@pytest.mark.parametrize("command", ["read", "json", "fields"])
@pytest.mark.parametrize("output", ["in/a.avro", "soft.avro", "hard.avro", "alias/../in/a.avro"])
def test_an_output_that_is_the_input(folder, command, output):
    error = refused(folder, command, "in/a.avro", "-o", output)
    assert f"{output}: the output is also an input" in error


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("in", "in/new.csv"),
        ("in/", "alias/new.csv"),
        ("in/*.avro", "in/new.avro"),
        ("*/a.avro", "links/a.avro"),
        ("**/*.avro", "in/new.avro"),
        ("in/**", "in/deep/er/new.csv"),
        ("in", "missing/../in/new.csv"),
        ("links", "in/a.avro"),
    ],
)
def test_an_output_among_the_inputs(folder, source, output):
    error = refused(folder, "read", source, "-o", output)
    assert f"{output}: the output would be among the inputs in {source}" in error


@pytest.mark.parametrize(
    ("source", "output"),
    [("in/*.avro", "in/new.csv"), ("in", "in/_new.csv"), ("in", "in/sub/new.csv")],
)
def test_an_output_that_the_input_would_pass_over(folder, source, output):
    (folder / "in/sub").mkdir()
    for _ in range(2):
        rowmill("read", source, "-o", output, cwd=folder)
    assert (folder / output).read_text() == rowmill("read", folder / "soft.avro").out


def test_standard_input_and_output_count_as_their_files(folder):
    path = folder / "in/a.avro"
    with path.open("rb") as source, path.open("ab") as end:
        for words, ends in ((["-", "-o", path], {"stdin": source}), ([path], {"stdout": end})):
            done = subprocess.run(["rowmill", "read", *words], stderr=subprocess.PIPE, **ends)
            assert (done.returncode, b"is also an input" in done.stderr) == (2, True)
    assert path.read_bytes() == ORDERS


def test_a_schema_and_the_transformation_are_inputs_too(folder):
    shutil.copy(EXAMPLES / "orders.avsc", folder)
    words = ["read", "in", "--schema=orders.avsc", "--to=csv", "-o", "orders.avsc"]
    assert "is also an input" in refused(folder, *words)
    path = job(folder, grid(["s"], "a"), text("job.json"))
    assert "the output is the transformation’s own file" in refused(folder, "run", path)


def test_an_input_that_a_row_names(folder):
    (folder / "in/old.csv").write_text("s\na\n")
    listing = step("List", "get-file-names", files=[{"location": "in", "include": r".*\.avro"}])
    reader = step("Read", "avro-input", source_field="filename", source_field_holds="location")
    path = job(folder, listing, reader, step("Write", "avro-output", file="in/a.avro"))
    assert "is also an input" in refused(folder, "run", path)
    rowmill("run", job(folder, listing, reader, text("in/new.csv")))

    reader = step("Read", "csv-input", source_field="name")
    path = job(folder, grid(["name"], "in/old.csv"), reader, text("alias/old.csv"))
    assert "is also an input" in refused(folder, "run", path)


@pytest.mark.parametrize(
    ("first", "second"),
    [("in/x", "in/x"), ("in/x", "alias/./x"), ("soft.avro", "hard.avro"), ("-", "/dev/stdout")],
)
def test_two_outputs_with_one_file(folder, first, second):
    steps = grid(["s"], "a"), text(first, "First"), step("Second", "avro-output", file=second)
    assert "the step “First” already writes there" in refused(folder, "run", job(folder, *steps))


def test_outputs_may_share_a_device_or_the_start_of_a_name(tmp_path):
    devices = text("/dev/null", "A"), text("/dev/null", "B")
    dated = text("x", "C", date_suffix="yyyy'.c'"), text("x", "D", date_suffix="yyyy'.d'")
    rowmill("run", job(tmp_path, grid(["s"], "a"), *devices, *dated))
    assert len(list(tmp_path.glob("x*"))) == 2


def test_runs_that_append_at_once_lose_no_row(tmp_path):
    """Half of them write the two files in the other order, which must not deadlock."""
    outputs = [text(name, name, append=True) for name in ("a.csv", "b.csv")]
    rows = grid(["run", "n"], "${RUN},1", "${RUN},2")
    paths = [job(tmp_path, rows, *outputs[::way], name=f"{way}.json") for way in (1, -1)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: rowmill("run", paths[n % 2], f"--param=RUN={n}"), range(40)))
    for name in ("a.csv", "b.csv"):
        header, *lines = (tmp_path / name).read_text().splitlines()
        assert header == "run,n"
        assert sorted(lines) == sorted(f"{run},{n}" for run in range(40) for n in (1, 2))


@pytest.mark.parametrize(
    ("old", "new", "settings"),
    [
        ("a,b\n1,2", "\nx,y\n", {}),
        ("a,b", "\nx,y\n", {}),
        ("", "a,b\nx,y\n", {}),
        ("\ufeff", "a,b\nx,y\n", {}),
        ('\ufeff"a","b"\r\n1,2', "\r\nx,y\r\n", {"line_end": "crlf"}),
        ("a,b\n1,2", "\nx,y\n", {"encoding": "UTF-16"}),
        ("1,2", "\nx,y\n", {"header": False}),
        ("{}", '\n{"a":"x","b":"y"}\n', {"format": "jsonl"}),
    ],
)
def test_appended_rows_start_on_a_line_of_their_own(tmp_path, old, new, settings):
    encoding = settings.get("encoding", "UTF-8")
    (tmp_path / "out").write_bytes(old.encode(encoding))
    rowmill("run", job(tmp_path, grid(["a", "b"], "x,y"), text("out", append=True, **settings)))
    assert (tmp_path / "out").read_bytes().decode(encoding) == old + new


@pytest.mark.parametrize("header", ["b,a", "a,b,c", "a", "a;b", "1,2"])
def test_nothing_is_appended_under_another_header(tmp_path, header):
    (tmp_path / "out").write_text(header + "\n")
    path = job(tmp_path, grid(["a", "b"], "x,y"), text("out", append=True))
    assert (
        f"starts with “{header}” and not with the header “a,b”"
        in rowmill("run", path, status=1).err
    )
    assert (tmp_path / "out").read_text() == header + "\n"


@pytest.mark.parametrize(
    ("last", "obstruct"),
    [
        (step("Last", "avro-output", file="d/last", keep_existing=True), lambda path: path.touch()),
        (text("d/last", "Last", append=True), lambda path: path.write_text("other\n")),
        (text("d/last", "Last"), lambda path: path.mkdir()),
        (text("d/last", "Last"), lambda path: shutil.rmtree(path.parent)),
    ],
    ids=["a file", "another header", "a folder", "no folder"],
)
def test_no_output_appears_if_another_is_obstructed_meanwhile(tmp_path, last, obstruct):
    (tmp_path / "d").mkdir()
    (tmp_path / "first").write_text("old")
    os.mkfifo(tmp_path / "pipe")
    reader = step("Read", "csv-input", source=["pipe"], fields=[{"name": "s"}])
    path = job(tmp_path, reader, text("first"), last)
    with subprocess.Popen(["rowmill", "run", path], stderr=subprocess.PIPE, text=True) as run:
        # The pipe is opened after the outputs are.
        with (tmp_path / "pipe").open("w") as pipe:
            obstruct(tmp_path / "d/last")
            pipe.write("s\na\n")
        assert "d/last" in run.communicate()[1]
    assert (run.returncode, (tmp_path / "first").read_text()) == (1, "old")
    assert not list(tmp_path.rglob(".*"))


def access_list(named_user, group):
    """A POSIX ACL in the kernel's form, with rights for the user 12345 and for the group."""
    nobody = 2**32 - 1
    entries = [(1, 6, nobody), (2, named_user, 12345), (4, group, nobody), (16, 6, nobody)]
    return struct.pack("<I", 2) + b"".join(
        struct.pack("<HHI", *entry) for entry in [*entries, (32, 0, nobody)]
    )


@pytest.mark.parametrize("append", [False, True])
def test_a_replaced_file_keeps_its_access_list_and_gains_none(tmp_path, append):
    name = "system.posix_acl_access"
    for file in ("listed", "plain"):
        (tmp_path / file).write_text("s\n")
    try:
        os.setxattr(tmp_path / "listed", name, access_list(6, 0))
        os.setxattr(tmp_path, "system.posix_acl_default", access_list(4, 4))
    except OSError:
        pytest.skip("the file system has no ACLs")
    outputs = [text(file, file, append=append) for file in ("listed", "plain")]
    rowmill("run", job(tmp_path, grid(["s"], "a"), *outputs))
    assert (tmp_path / "listed").read_text() == "s\na\n"
    assert os.getxattr(tmp_path / "listed", name) == access_list(6, 0)
    assert name not in os.listxattr(tmp_path / "plain")


def test_the_command_names_the_installed_formats(tmp_path):
    source = EXAMPLES / "orders.avro"
    error = rowmill("read", source, "-o", tmp_path / "x.txt", status=2).err
    assert ".avro, " in error and ".csv, .tsv, .jsonl; name its format" in error
    rowmill("read", source, "-o", tmp_path / "x.NDJSON", "--field=id")
    assert list(json.loads((tmp_path / "x.NDJSON").read_text().splitlines()[0])) == ["id"]
