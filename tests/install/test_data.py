"""The man pages, the shell's completion, and what a desktop reads."""

import os
import re
import shutil
from pathlib import Path

import pytest
import stage
from stage import output
from support import EXAMPLES, TOP, rowmill


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--?[a-z][-a-z0-9]*", text))


def page(name):
    """A page as `man` shows it, which must give no warning."""
    env = {**os.environ, "MANWIDTH": "80", "LC_ALL": "C.UTF-8"}
    text = output("sh", "-c", 'man --warnings -l "$0" 2>&1', stage.find(f"man1/{name}.1"), env=env)
    assert "warning:" not in text
    return text


def test_the_man_page_has_every_command_and_flag():
    sections = re.split(r"^   rowmill (\w+)", page("rowmill"), flags=re.M)
    described = dict(zip(sections[1::2], sections[2::2], strict=True))
    commands = re.findall(r"^  (\w+)  +[A-Z]", rowmill("--help").out, flags=re.M)
    assert "read" in commands
    assert list(described) == commands
    for command in commands:
        wanted = flags_in(rowmill(command, "--help").out) - {"-h", "--help"}
        assert wanted <= flags_in(described[command]), command
    assert "--field 'sku=items[*].sku'" in described["read"]


def test_the_designers_man_page_has_every_flag():
    stage.need_designer()
    wanted = flags_in(output("rowmill-designer", "--help"))
    assert "--version" in wanted
    assert wanted <= flags_in(page("rowmill-designer"))


COMPLETE = """
. /usr/share/bash-completion/bash_completion
. "$0"
compopt() { :; }
COMP_LINE=$1 COMP_POINT=${#1}
shift
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
_rowmill
printf '%s\\n' "${COMPREPLY[@]}"
"""


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("r", "read run"),
        ("help pre", "preview"),
        ("--v", "--version"),
        ("read --allow-m", "--allow-missing"),
        ("read --outp", "--output-schema= --output="),
        ("read --on-error ", "fail skip"),
        ("read --on-error=s", "skip"),
        ("read --to t", "table tsv"),
        ("json --style ", "avro plain streams"),
        ("read --limit ", ""),
        ("read --limit=", ""),
        ("read --schema orders.avs", "orders.avsc"),
        ("read -o orders.avs", "orders.avsc"),
        ("read --allow-missing orders.avr", "orders.avro"),
        ("steps csv", "csv-input"),
        ("pan -par", "-param:"),
    ],
)
def test_completion(line, offers):
    line = f"rowmill {line}"
    words = re.findall(r"[^ =]+|=|(?<= )$", line)
    script = stage.find("completions/rowmill")
    env = {**os.environ, "LC_ALL": "C.UTF-8", "LANGUAGE": "de"}
    answer = output("bash", "-c", COMPLETE, script, line, *words, cwd=EXAMPLES, env=env)
    assert sorted(answer.split()) == offers.split()


def test_every_example_is_installed():
    wanted = {path.relative_to(EXAMPLES) for path in EXAMPLES.rglob("*.*") if path.suffix != ".py"}
    examples = stage.find("rowmill/examples")
    assert {path.relative_to(examples) for path in examples.rglob("*.*")} == wanted


def test_the_manual_is_installed():
    manual = stage.find("doc/rowmill")
    wanted = {path.relative_to(TOP / "docs") for path in (TOP / "docs").rglob("*.*")}
    assert {path.relative_to(manual) for path in manual.rglob("*.*")} == wanted


def test_the_desktop_file_is_valid_and_its_icon_is_there():
    stage.need_designer()
    entry = stage.find("*.desktop")
    assert output("desktop-file-validate", "--no-hints", entry) == ""
    icon = re.search(r"^Icon=(.*)", entry.read_text(), flags=re.M)[1]
    output("xmllint", "--noout", stage.find(f"icons/hicolor/scalable/apps/{icon}.svg"))


def test_the_appstream_data_is_valid():
    stage.need_designer()
    output("appstreamcli", "validate", "--no-net", stage.find("*.metainfo.xml"))


@pytest.mark.parametrize("name", ["orders.avro", "part-00000"])
def test_an_avro_file_has_the_type_that_the_designer_opens(name, tmp_path):
    stage.need_designer()
    shutil.copytree(stage.find("mime/packages"), tmp_path / "mime" / "packages")
    env = {**os.environ, "XDG_DATA_HOME": str(tmp_path), "XDG_DATA_DIRS": str(tmp_path)}
    output("update-mime-database", tmp_path / "mime", env=env)
    file = Path(shutil.copy(EXAMPLES / "orders.avro", tmp_path / name))

    found = output("gio", "info", "--attributes=standard::content-type", file, env=env).split()[-1]
    opened = re.search(r"^MimeType=(.*)", stage.find("*.desktop").read_text(), flags=re.M)[1]
    assert found == "application/avro"
    assert found in opened.split(";")
