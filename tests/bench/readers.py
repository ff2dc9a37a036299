"""The readers: how each is installed, what it can do, and one run of it.

A peer is a program in peers/ that takes its job from the environment:

    BENCH_TASK      see jobs.Job
    BENCH_INPUT     a file, or a folder of containers
    BENCH_WARM_UP   a small input of the same kind, to read first where that makes a difference
    BENCH_SCHEMA    the schema of datums; or a reader schema, where only some fields are wanted
    BENCH_PATHS     the wanted paths, with commas between them
    BENCH_THREADS   how many threads to use
    BENCH_OUTPUT    the file for text
    BENCH_CHECK     not empty: work out the checksum (see checksum.py) too

It prints the seconds that the job took without its start-up, the number of records, and the
checksum or 0. Rowmill's time is that of its whole process.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import checksum
from jobs import HERE, RARE_SCORE, RESULTS, TOP

PEERS = HERE / "peers"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rowmill-bench"
TEXT_TASKS = ("csv", "jsonl")
AVRO_TASKS = ("copy", "encode")
CONTAINER_TASKS = ("columns", "table", *TEXT_TASKS)


class Failure(Exception):
    """A reader could not be installed, or did not do a job."""


def call(command, **options):
    options.setdefault("stdout", subprocess.PIPE)
    try:
        done = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False, **options)
    except OSError as error:
        raise Failure(f"{command[0]}: {error.strerror}") from error
    if done.returncode:
        lines = (done.stderr.strip() or done.stdout or "").splitlines()
        lines = [line for line in lines if re.search("Error|Exception|^error", line)] or lines
        raise Failure(lines[-1].strip() if lines else f"exit status {done.returncode}")
    return done.stdout


def build_once(name, sources, *commands):
    """Runs the commands on a copy of the sources in the cache, unless that was done already."""
    folder = CACHE / name
    stamp = b"".join(source.read_bytes() for source in sources)
    if not (folder / "built").exists() or (folder / "built").read_bytes() != stamp:
        print(f"Building {name} in {folder}", file=sys.stderr)
        folder.mkdir(parents=True, exist_ok=True)
        for source in sources:
            shutil.copy(source, folder)
        for command in commands:
            call(["nice", *command], cwd=folder)
        (folder / "built").write_bytes(stamp)
    return folder


def pinned(file, pattern):
    return re.search(pattern, (PEERS / file).read_text())[1]


# Each of these installs a peer, and returns its command and version.


def install_c(name, *packages):
    flags = call(["pkg-config", "--cflags", "--libs", "glib-2.0", *packages]).split()
    sources = [PEERS / f"{name}.c", PEERS / "peer.h"]
    folder = build_once(name, sources, ["cc", "-O2", "-o", name, f"{name}.c", *flags])
    versions = call(["pkg-config", "--modversion", *packages]).split()
    named = ", ".join(map(" ".join, zip(packages, versions, strict=True)))
    return [folder / name], named.removeprefix(f"{name} ")


def install_arrow_avro():
    sources = sorted((PEERS / "arrow-avro").iterdir())
    folder = build_once("arrow-avro", sources, ["cargo", "build", "--release"])
    version = pinned("arrow-avro/Cargo.toml", r'arrow-avro = \{ version = "=(.*?)"')
    return [folder / "target" / "release" / "arrow-avro-peer"], version


def install_java():
    folder = build_once(
        "java",
        sorted((PEERS / "java").iterdir()),
        ["rm", "-rf", "jars"],
        ["mvn", "-B", "-q", "dependency:copy-dependencies", "-DoutputDirectory=jars"],
        ["javac", "-cp", "jars/*", "Peer.java"],
    )
    version = pinned("java/pom.xml", r"<artifactId>avro</artifactId>\s*<version>(.*?)<")
    return ["java", "-XX:+UseParallelGC", "-cp", f"{folder}:{folder}/jars/*", "Peer"], version


def install_python(name):
    folder = build_once(
        "python",
        [PEERS / "requirements.txt"],
        ["/usr/bin/python3", "-m", "venv", "venv"],
        ["venv/bin/pip", "install", "-q", "-r", "requirements.txt"],
    )
    version = "" if name == "rowmill" else pinned("requirements.txt", rf"(?m)^{name}==(.*)")
    return [folder / "venv" / "bin" / "python", PEERS / "python_peers.py", name], version


@cache
def install_our_package():
    """Beside the Python peers, and anew for each benchmark, since the checkout may have changed."""
    command, version = install_python("rowmill")
    print("Building Rowmill's Python package", file=sys.stderr)
    call([command[0], "-m", "pip", "install", "-q", "--force-reinstall", TOP / "src" / "python"])
    return command, version


@dataclass
class Run:
    seconds: float
    peak_bytes: int
    # None where the run does not tell.
    count: int | None = None
    checksum: int | None = None


def measure(command, n_threads, scratch, **options):
    """Runs a command on so many cores. Returns its output, seconds and peak memory."""
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:n_threads]))
    # GNU time is there because a child of this process would inherit its peak.
    prefix = ["taskset", "-c", cores, "/usr/bin/time", "-f", "%M", "-o", scratch / "peak"]
    start = time.perf_counter()
    output = call([*prefix, *command], **options)
    seconds = time.perf_counter() - start
    return output, seconds, int((scratch / "peak").read_text()) * 1024


@dataclass(eq=False)
class Peer:
    name: str
    title: str
    install: Callable
    tasks: tuple
    has_threads: bool = False
    # The jobs that it cannot do, with the reason.
    cannot: dict = field(default_factory=dict)
    # So slow that it reads a tenth of the input, and its time is scaled up.
    is_sampled: bool = False
    # False for those that a lead is not measured against.
    is_rival: bool = True
    environment: dict = field(default_factory=dict)
    command: list = field(default_factory=list)
    version: str = ""

    def set_up(self, tasks):
        self.command, self.version = self.install()

    def expands(self, job):
        """Whether it gives a row per item. Peers are spared that work: they stop at lists."""
        return False

    def run(self, job, repeats, n_threads, check=False):
        with tempfile.TemporaryDirectory(dir=RESULTS) as scratch:
            return self.run_in(Path(scratch), job, repeats, n_threads, check)

    def run_in(self, scratch, job, repeats, n_threads, check):
        needs_schema = job.selection or job.task not in (*CONTAINER_TASKS, *AVRO_TASKS, "parquet")
        settings = {
            "TASK": job.task,
            "INPUT": job.input(repeats),
            "WARM_UP": "" if check else job.input(1),
            "SCHEMA": job.schema_file() if needs_schema else "",
            "PATHS": ",".join(job.paths),
            "THREADS": n_threads,
            "OUTPUT": scratch / "output",
            "CHECK": "1" if check else "",
        }
        env = os.environ | {f"BENCH_{name}": str(value) for name, value in settings.items()}
        env |= {"TZ": "UTC", "PYTHONPATH": str(HERE), "ROWMILL_PLUGIN_PATH": ""}
        env |= self.environment
        output, _, peak_bytes = measure(self.command, n_threads, scratch, env=env)
        seconds, count, total = output.split()
        run = Run(float(seconds), peak_bytes, int(count), int(total))
        if job.task in TEXT_TASKS:
            inspect_text(run, scratch / "output", job.task, job, check)
        if job.task in AVRO_TASKS:
            inspect_avro(run, scratch / "output", job, check)
        if job.task == "encode":
            # Polars' writer turns some positive decimals negative, so only the count can agree.
            run.checksum = None
        if job.task == "parquet":
            inspect_parquet(run, scratch / "output", job, check)
        return run


def inspect_text(run, path, text_format, job, check):
    if check and job.is_nested:
        with path.open(encoding="utf-8") as file:
            run.count, run.checksum = checksum.of_records(map(json.loads, file), job.paths)
    elif check:
        run.count, run.checksum = checksum.of_text(
            path, text_format, job.workload.schema, job.paths
        )
    else:
        run.count = int(call(["wc", "-l", path]).split()[0]) - (text_format == "csv")


def inspect_avro(run, path, job, check):
    """The reader of the output is Rowmill, which the other jobs check."""
    run.count = run.checksum = None
    if check:
        with path.with_suffix(".csv").open("wb") as text:
            call(["rowmill", "read", path, "--to", "csv"], stdout=text)
        inspect_text(run, path.with_suffix(".csv"), "csv", job, check)


def inspect_parquet(run, path, job, check):
    run.count = run.checksum = None
    if check:
        settings = {"TASK": "table", "INPUT": path, "PATHS": ",".join(job.paths), "CHECK": 1}
        settings |= {"THREADS": 1, "OUTPUT": "", "WARM_UP": ""}
        env = os.environ | {f"BENCH_{name}": str(value) for name, value in settings.items()}
        output = call(install_python("pyarrow")[0], env=env | {"PYTHONPATH": str(HERE)})
        run.count, run.checksum = map(int, output.split()[1:])


class Floor(Peer):
    """It counts records by the blocks' headers and sees no values."""

    def run_in(self, *arguments):
        run = super().run_in(*arguments)
        run.checksum = None
        return run


@cache
def registry_url(workload):
    """A schema registry on the loopback address, whose schema 1 is that of the workload."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = json.dumps({"schema": json.dumps(workload.schema)}).encode()
            self.send_response(200 if self.path.split("?")[0] == "/schemas/ids/1" else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def message_transformation(job, source, check):
    decode = {"format": "binary-datum", "source-field": "message", "pass-through": False}
    if not job.is_nested:
        decode["fields"] = [{"path": path, "name": f"c{n}"} for n, path in enumerate(job.paths)]
    if job.task == "messages":
        decode |= {"framing": "confluent", "registry": registry_url(job.workload)}
    if job.name != "widened":
        decode["schema"] = str(job.schema_file())
    if any("${key}" in path for path in job.paths):
        decode["lookups"] = [{"name": "key", "variable": "key"}]
    end = {
        "type": "text-output",
        "settings": {"file": "-", "format": "jsonl" if job.is_nested else "csv"},
    }
    return {
        "rowmill": 2,
        "steps": [
            {"name": "Queue", "type": "avro-input", "settings": {"source": [str(source)]}},
            {"name": "Decode", "type": "avro-input", "settings": decode},
            {"name": "End", **(end if check else {"type": "dummy"})},
        ],
        "hops": [{"from": "Queue", "to": "Decode"}, {"from": "Decode", "to": "End"}],
    }


class Rowmill(Peer):
    """The command; and for a table, the Python package, which runs as the peers do."""

    def set_up(self, tasks):
        if "table" in tasks:
            self.command, _ = self.install()
        self.version = call(["rowmill", "--version"]).split()[-1]

    def expands(self, job):
        return job.task != "table" and not job.is_nested

    def run_in(self, scratch, job, repeats, n_threads, check):
        if job.task == "table":
            return super().run_in(scratch, job, repeats, n_threads, check)

        source = job.input(repeats)
        text_format = job.task if job.task in TEXT_TASKS else None
        if check and job.task not in (*TEXT_TASKS, *AVRO_TASKS, "parquet"):
            text_format = "jsonl" if job.is_nested else "csv"
        if job.task in ("messages", "datums"):
            file = scratch / "messages.json"
            file.write_text(json.dumps(message_transformation(job, source, check)))
            arguments = ["run", file]
        elif job.task == "parquet":
            arguments = ["read", source, "--to", "parquet", "--codec", "snappy"]
        elif job.task in AVRO_TASKS:
            arguments = ["read", source, "--to", "avro", "--codec", "null"]
            arguments += [f"--field={path}" for path in job.paths if job.task == "encode"]
        else:
            arguments = ["read", source, "--to", text_format or "null"]
            arguments += [word for path in job.selection for word in ("--field", path)]
            if job.task == "filter":
                arguments += ["--where", f"score < {RARE_SCORE}"]
            if job.task == "json-datums":
                arguments += ["--format", "json-datum", "--schema", job.schema_file()]

        command = ["rowmill", *arguments, "--threads", str(n_threads)]
        with (scratch / "output").open("wb") as output:
            options = {"stdout": output, "env": os.environ | self.environment}
            _, seconds, peak_bytes = measure(command, n_threads, scratch, **options)
        run = Run(seconds, peak_bytes)
        if text_format:
            inspect_text(run, scratch / "output", text_format, job, check)
        if job.task in AVRO_TASKS:
            inspect_avro(run, scratch / "output", job, check)
        if job.task == "parquet":
            inspect_parquet(run, scratch / "output", job, check)
        return run


def python_peer(name, title, tasks=CONTAINER_TASKS, **options):
    return Peer(name, title, partial(install_python, name), tasks, **options)


ROWMILL = Rowmill(
    "rowmill",
    "Rowmill",
    install_our_package,
    (*CONTAINER_TASKS, *AVRO_TASKS, "parquet", "filter", "messages", "datums", "json-datums"),
    has_threads=True,
    is_rival=False,
)
PORTABLE = replace(
    ROWMILL,
    name="portable",
    title="Rowmill without AVX2",
    has_threads=False,
    environment={"ROWMILL_PORTABLE": "1"},
)
FLOOR = Floor(
    "floor",
    "floor",
    partial(install_c, "floor", "libdeflate", "snappy", "libzstd"),
    ("columns",),
    is_rival=False,
)
RECORD_TASKS = ("columns", "messages", "json-datums")
NO_ZSTANDARD = {"zstandard": "unknown codec"}
READERS = [
    ROWMILL,
    PORTABLE,
    Peer("arrow-avro", "arrow-avro", install_arrow_avro, (*CONTAINER_TASKS, "messages")),
    python_peer("polars-avro", "polars-avro", (*CONTAINER_TASKS, "parquet"), has_threads=True),
    python_peer("jetliner", "jetliner", has_threads=True),
    python_peer(
        "polars", "Polars", (*CONTAINER_TASKS, "encode"), has_threads=True, cannot=NO_ZSTANDARD
    ),
    python_peer("duckdb", "DuckDB", has_threads=True, cannot=NO_ZSTANDARD),
    python_peer("chdb", "chdb", has_threads=True),
    Peer("java", "Avro Java", install_java, (*RECORD_TASKS, "copy")),
    Peer(
        "avro-c",
        "avro-c",
        partial(install_c, "avro-c", "avro-c"),
        ("columns", "messages"),
        cannot=NO_ZSTANDARD,
    ),
    python_peer("fastavro", "fastavro", RECORD_TASKS, is_sampled=True),
    FLOOR,
]
