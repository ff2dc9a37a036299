"""Apache Hop with the plugin's zip unzipped over it, and pipelines for it to run."""

import base64
import contextlib
import json
import os
import subprocess
from pathlib import Path
from types import SimpleNamespace
from xml.sax.saxutils import escape

from lab import line_of
from support import TOP

BUILD = TOP / "build" / "hop"
ZIP = BUILD / "rowmill-hop.zip"
PLUGIN = "plugins/transforms/rowmill"
SOURCES = TOP / "tests" / "integration" / "hop"

# A JVM that starts soon, for short runs.
QUICK = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx512m"]

LOCAL = {
    "name": "local",
    "defaultSelection": True,
    "engineRunConfiguration": {"Local": {"rowset_size": "10000"}},
}
CONFIG = {"doNotShowWelcomeDialog": True}


def compile_java(sources, classes):
    flags = ["-proc:none", "-Xlint:all,-path", "-Werror", *(f"-J{each}" for each in QUICK)]
    command = ["javac", *flags, "-cp", f"{BUILD}/jars/*", "-d", classes, *sources]
    subprocess.run(command, check=True)


def is_stale(product, *folders):
    newest = max(path.stat().st_mtime for folder in folders for path in folder.rglob("*"))
    return not product.exists() or product.stat().st_mtime < newest


def build():
    """Makes the zip, and the tests' own classes."""
    release = TOP / "build" / "release"
    if is_stale(ZIP, TOP / "src" / "hop", release / ".libs", release / "plugin" / ".libs"):
        subprocess.run([TOP / "src" / "hop" / "package", release], check=True)
    if is_stale(BUILD / "test-classes" / "Driver.class", SOURCES):
        compile_java(SOURCES.rglob("*.java"), BUILD / "test-classes")


def install(home):
    """Lays out a Hop folder as its download has it, and unzips the plugin over that."""
    build()
    (home / "lib").mkdir(parents=True)
    (home / "lib" / "core").symlink_to(BUILD / "jars")
    configurations = home / "config" / "metadata" / "pipeline-run-configuration"
    configurations.mkdir(parents=True)
    (configurations / "local.json").write_text(json.dumps(LOCAL))
    (home / "config" / "hop-config.json").write_text(json.dumps(CONFIG))
    subprocess.run(["unzip", "-q", ZIP, "-d", home], check=True)
    return home


def java_command(main, *, java="java", options=QUICK, classes=BUILD / "test-classes"):
    """To be run in Hop's folder."""
    properties = ["-DHOP_SYSTEM_HOSTNAME=localhost", "-Duser.language=en", "-Duser.country=US"]
    return [java, *options, *properties, "-cp", f"lib/core/*:{classes}", main]


def environment(home, **more):
    """Nothing in it leads to the checkout's own Rowmill."""
    return {"PATH": os.environ["PATH"], "HOME": str(home), "LC_ALL": "C.UTF-8", **more}


@contextlib.contextmanager
def started(home, main, options=QUICK, **variables):
    """Yields a function that sends a request to Driver.java or Designer.java."""
    log = home / f"{main}.log"
    with (
        log.open("w") as errors,
        subprocess.Popen(
            java_command(main, options=options),
            cwd=home,
            env=environment(home, **variables),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            encoding="utf-8",
        ) as process,
    ):

        def ask(do, **request):
            print(
                json.dumps({"do": do, **request}, default=to_json), file=process.stdin, flush=True
            )
            line = process.stdout.readline()
            assert line, log.read_text(errors="replace")[-4000:]
            answer = json.loads(line)
            assert "answer" in answer, answer["exception"]
            return answer["answer"]

        try:
            yield ask
        finally:
            process.kill()


def to_json(value):
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


def tag(name, text):
    return f"<{name}>{escape(text if isinstance(text, str) else plain(text))}</{name}>"


def plain(value):
    return str(value) if isinstance(value, Path) else json.dumps(value)


def settings_xml(settings):
    """Underscores in names stand for dashes. A text in `fields` is NAME=PATH or PATH."""
    entries = []
    for name, value in settings.items():
        for item in value if isinstance(value, list) else [value]:
            line = line_of(item) if name == "fields" else item
            if isinstance(line, dict):
                cells = (tag("name", key) + tag("value", text) for key, text in line.items())
                content = "".join(f"<cell>{cell}</cell>" for cell in cells)
            else:
                content = tag("value", item)
            entries.append(f"<setting>{tag('name', name.replace('_', '-'))}{content}</setting>")
    return f"<settings>{''.join(entries)}</settings>"


def transform(name, kind, content="", copies=1):
    head = tag("name", name) + tag("type", kind) + tag("copies", copies)
    return f"<transform>{head}{content}</transform>"


def hop_xml(source, target):
    return f"<hop>{tag('from', source)}{tag('to', target)}<enabled>Y</enabled></hop>"


def avro_input(name="Read", copies=1, **settings):
    return transform(name, "RowmillAvroInput", settings_xml(settings), copies)


def injector(fields):
    types = {name: "String" if kind == "Lazy" else kind for name, kind in fields.items()}
    lines = "".join(f"<field>{tag('name', n)}{tag('type', t)}</field>" for n, t in types.items())
    return transform("In", "Injector", f"<fields>{lines}</fields>")


def pipeline(read, before="", error_hop=False):
    """Rows go from `before`, which is named In, through `read`, which is named Read, to Out."""
    transforms = before + read + transform("Out", "Dummy")
    hops = (hop_xml("In", "Read") if before else "") + hop_xml("Read", "Out")
    errors = ""
    if error_hop:
        transforms += transform("Bad", "Dummy")
        hops += hop_xml("Read", "Bad")
        errors = (
            "<error><source_transform>Read</source_transform><target_transform>Bad"
            "</target_transform><is_enabled>Y</is_enabled><descriptions_valuename>reason"
            "</descriptions_valuename><fields_valuename>field</fields_valuename></error>"
        )
    return (
        f"<pipeline><info><name>test</name></info><order>{hops}</order>{transforms}"
        f"<transform_error_handling>{errors}</transform_error_handling></pipeline>"
    )


class Hop:
    def __init__(self, home, ask):
        self.home = home
        self.ask = ask

    def run(self, read, input=None, rows=(), *, error_hop=False, fails=False, **request):
        """Runs a transform. `input` is the incoming fields' types by name, and `rows` their rows.

        The request may also have:
          zone, variables   the JVM's time zone, and Hop's variables
          batches           several lists of rows
          single            use the single-threaded executor
          is_abandoned      stop that without disposing of it
          awaits_rows       give a batch only once the one before it has come out
          stop_after_rows   press Stop once so many rows have come out
          stop_after_fifo   press Stop once this FIFO has been opened and closed
          as_text           give values as Hop prints them
          tracks_objects    give `the same NAME` for an object that came in
        """
        if input:
            request = {"input": input, "batches": [rows], **request}
        xml = pipeline(read, injector(input) if input else "", error_hop)
        result = SimpleNamespace(**{"fields": [], **self.ask("run", xml=xml, **request)})
        assert (result.errors > 0) == fails, result.log
        result.types = {field["name"]: field["type"] for field in result.fields}
        return result

    def rows(self, **settings):
        return self.run(avro_input(**settings)).rows

    def error(self, **settings):
        return self.run(avro_input(**settings), fails=True).log

    def inspect(self, do, read, input=None, **request):
        """`do` is `fields`, `verify` or `save`."""
        return self.ask(do, xml=pipeline(read, injector(input) if input else ""), **request)
