"""The zip as a user gets it: in Hop's own runner, in its designer, and when it is broken."""

import os
import re
import shutil
import subprocess
import xml.etree.ElementTree as ET
import zipfile
from pathlib import Path

import hop_host
import pytest
from hop_host import PLUGIN, Hop, avro_input
from location_servers import CACHE, run
from support import EXAMPLES, TOP

DIALOG = "Avro Input"
MACHINES = [
    ("atm1", "KX-4410", "Harbour"),
    ("atm5", "RM-0912", "Old Market"),
    ("atm12", "RM-1033", "University"),
]


@pytest.fixture
def home(tmp_path):
    return hop_host.install(tmp_path / "my hop")


def find_java(is_wanted):
    """A JVM of the system's whose release is wanted, or None."""
    for release in sorted(Path("/usr/lib/jvm").glob("*/release")):
        if is_wanted(int(re.search(r'JAVA_VERSION="(\d+)', release.read_text())[1])):
            return release.parent / "bin" / "java"
    return None


def fetch_java_21():
    """Debian 12 has none after 17."""
    if not shutil.which("micromamba"):
        pytest.fail("Install a Java newer than 17 in /usr/lib/jvm, or micromamba to fetch one")
    if not (CACHE / "java-21").exists():
        words = ["create", "-qy", "--override-channels", "-c", "conda-forge", "openjdk=21"]
        run("micromamba", *words, "-p", CACHE / "java-21")
    return CACHE / "java-21" / "bin" / "java"


@pytest.mark.parametrize("release", ["17", "newer"])
def test_the_runner_gives_each_row_its_own_cash_machine(home, release):
    java = find_java(lambda number: number == 17 if release == "17" else number > 17)
    command = hop_host.java_command("org.apache.hop.run.HopRun", java=java or fetch_java_21())
    sample = f"{PLUGIN}/samples/cash-machines.hpl"
    done = subprocess.run(
        [*command, "-f", sample, "-r", "local", "-l", "Rowlevel"],
        cwd=home,
        env=hop_host.environment(home),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    rows = re.findall(r"Find machine\.0 - Row: \[(\w+)\], .*, \[(.+?)\], \[(.+?)\]", done.stdout)
    assert rows == MACHINES


def test_the_zip_stands_alone_and_the_manual_names_what_it_needs(home):
    plugin = home / PLUGIN
    for library in (plugin / "native").rglob("*.so*"):
        dynamic = subprocess.check_output(["readelf", "-d", library], text=True)
        assert re.findall(r"Library r\w*path: \[(.*)\]", dynamic) in ([], ["$ORIGIN"])
    with zipfile.ZipFile(plugin / "rowmill-hop.jar") as jar:
        build = jar.read("org/rowmill/hop/build.properties").decode()
        bundle = jar.read("org/rowmill/hop/messages/messages_en_US.properties").decode()
    manual = (plugin / "help" / "hop.html").read_text()
    needed = set(re.search("packages=(.*)", build)[1].split())
    assert needed - {"libc6", "libgcc-s1", "libstdc++6"} - set(manual.split()) == set()

    java = "".join(path.read_text() for path in (TOP / "src" / "hop").rglob("*.java"))
    used = set(re.findall(r'"(?:i18n::)?(?!System)([A-Z]\w+\.[A-Z]\w+)"', java))
    assert used == set(re.findall(r"^([\w.]+)=", bundle, re.MULTILINE))


def test_a_library_that_is_missing_or_unfit_says_what_to_install(home):
    native = home / PLUGIN / "native"
    hidden = home / "other libraries"
    hidden.mkdir()
    # The loader finds this before the system's.
    (hidden / "libjson-glib-1.0.so.0").write_text("This is no library.\n" * 10)
    read = avro_input(source=EXAMPLES / "orders.avro", registry_token="${TOKEN}")
    with hop_host.started(home, "Driver", LD_LIBRARY_PATH=str(hidden)) as ask:
        hop = Hop(home, ask)
        library = native / "librowmill.so.0"
        whole = library.read_bytes()

        library.unlink()
        assert re.search("librowmill.so.0 is missing.*Unzip", hop.run(read, fails=True).log)
        assert "${TOKEN}" in hop.inspect("save", read)
        library.write_bytes(whole[: len(whole) // 2])
        assert "librowmill.so.0 is damaged" in hop.run(read, fails=True).log
        library.write_bytes(whole)
        assert re.search("apt-get install .*libjson-glib-1.0-0", hop.run(read, fails=True).log)

        (hidden / "libjson-glib-1.0.so.0").unlink()
        assert len(hop.rows(source=EXAMPLES / "orders.avro")) == 12
        sample = (home / PLUGIN / "samples" / "line-items.hpl").read_text()
        folder = {"Internal.Pipeline.Filename.Directory": home / PLUGIN / "samples"}
        assert ask("run", xml=sample, variables=folder)["errors"] == 0


@pytest.fixture
def display():
    ours, theirs = os.pipe()
    command = ["Xvfb", "-displayfd", str(theirs), "-nolisten", "tcp", "-screen", "0", "1280x900x24"]
    with subprocess.Popen(command, pass_fds=[theirs], stderr=subprocess.DEVNULL) as server:
        os.close(theirs)
        with os.fdopen(ours) as answer:
            yield f":{answer.readline().strip()}"
        server.terminate()


def write_rows_with_schemas(home):
    """A pipeline whose transform Read is new, and gets rows that have a datum and its schema."""
    schema = (EXAMPLES / "atm.avsc").read_text()
    row = '{"type": "record", "name": "Row", "fields": [{"name": "atm", "type": "string"},'
    row += '{"name": "atms", "type": "string"}, {"name": "schema", "type": "string"}]}'
    lines = (EXAMPLES / "atm.csv").read_text().splitlines()[1:]
    datums = [
        dict(zip(("atm", "atms"), line.split("|"), strict=True), schema=schema) for line in lines
    ]
    (home / "rows.json").write_text("\n".join(map(hop_host.plain, datums)))
    before = avro_input("In", format="json-datum", source=home / "rows.json", schema_text=row)
    path = home / "new.hpl"
    path.write_text(hop_host.pipeline(avro_input(), before))
    return path


def test_the_dialog_gets_fields_previews_and_saves(home, display):
    path = write_rows_with_schemas(home)
    with hop_host.started(home, "Designer", DISPLAY=display, NO_AT_BRIDGE="1") as ask:

        def do(action, widget="", value=None, window=DIALOG):
            return ask(action, window=window, widget=widget, value=value)

        do("open", path, window="Hop.*")
        do("edit", "Read", window="Hop.*")
        assert "schema" not in do("list")
        do("set", "format", "JSON datum")
        do("set", "from source-field")
        do("set", "source-field", "atms")
        do("set", "from schema-field")
        do("set", "schema-field", "schema")

        do("tab", "Avro Fields")
        do("set", "get fields")
        assert [line[:5] for line in do("get", "fields")] == [
            ["[*key*].serial_no", "string", "*key*", "serial_no", "String"],
            ["[*key*].location", "string", "*key*", "location", "String"],
        ]
        do("set", "fields", [0, 2, "${atm_id}"])
        do("set", "fields", [1, 2, "${atm_id}"])
        do("set", "pass-through")

        do("tab", "Lookup Fields")
        do("set", "get lookups")
        assert [line[0] for line in do("get", "lookups")] == ["atm", "atms", "schema"]
        do("set", "lookups", [0, 1, "atm_id"])

        # No Java names these. The step declares them, and when they apply.
        do("tab", "Options")
        assert "registry-token" not in do("list")
        do("set", "max-warnings", "7")

        do("set", "Preview")
        do("set", "OK", window="Enter preview size")
        rows = do("get", "table", window="Examine preview data")
        assert [(row[0], *row[3:]) for row in rows] == MACHINES
        do("set", "Close", window="Examine preview data")
        do("await-closing", window="Examine preview data")

        do("set", "OK")
        do("await-closing")
        xml = do("save", window="Hop.*")

        # A dialog that is only looked at changes nothing.
        do("edit", "Read", window="Hop.*")
        assert do("get", "format") == "JSON datum"
        do("set", "OK")
        do("await-closing")
        assert do("save", window="Hop.*") == xml
        saved = ET.fromstring(xml).findall("transform[name='Read']/settings/setting[value]")

        do("edit", "Read", window="Hop.*")
        do("set", "format", "Binary datum")
        do("tab", "Options")
        do("set", "framing", "Confluent")
        do("set", "registry", "${REGISTRY}")
        do("set", "registry-token", "s3cret")
        do("set", "OK")
        do("await-closing")
        xml = do("save", window="Hop.*")
        assert "<secret>Encrypted " in xml and "s3cret" not in xml

    assert {each.findtext("name"): each.findtext("value") for each in saved} == {
        "format": "json-datum",
        "source-field": "atms",
        "schema-field": "schema",
        "pass-through": "true",
        "max-warnings": "7",
    }
