"""Help, mistakes on the command line, and finding plugins."""

import os
import re
import shutil

import pytest
from support import rowmill, step, transformation


@pytest.mark.parametrize("command", ["read", "json", "fields", "info", "run", "preview", "steps"])
def test_each_command_has_help_with_examples(command):
    assert f"\n  {command} " in rowmill("--help").out
    text = rowmill(command, "--help").out
    assert f"Examples:\n  rowmill {command}" in text
    assert rowmill("help", command).out == text


def test_version():
    assert re.fullmatch(r"rowmill \d+\.\d+\.\d+\n", rowmill("--version").out)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([], "Usage:"),
        (["raed"], "did you mean “read”?"),
        ([__file__], "put a command before it"),
        (["run", "--parma=A=1"], "no flag “--parma”; did you mean “--param”?"),
        (["run", "--param"], "rowmill run --help"),
        (["run"], "name one transformation file"),
        (["preview", "x", "--limit", "ten"], "--limit: “ten” is not a whole number"),
        (["preview", "x", "--to", "xml"], "“xml” is not one of: avro, "),
        (["steps", "dumy"], "did you mean “dummy”?"),
        (["info"], "name a source"),
    ],
)
def test_mistakes(args, message):
    result = rowmill(*args, status=2)
    assert message in result.err
    assert result.out == ""


def test_a_message_cannot_drive_the_terminal():
    for args in (["\033[2J"], ["run", "--\033[2J"], ["run", "\033[2J"], ["steps", "\033[2J"]):
        err = rowmill(*args, status=None).err
        assert "[2J" in err
        assert "\033" not in err


def test_steps_shows_the_declaration(test_steps):
    assert re.search(r"(?m)^numbers +Counts\.$", rowmill("steps").out)
    text = rowmill("steps", "forms").out
    assert "  text (text, required)\n      Any text.\n" in text
    assert "  color (red|Green; default: red)\n" in text
    assert "      name (text, required)\n" in text


def test_a_broken_plugin_is_reported_and_loaded_only_if_needed(tmp_path):
    (tmp_path / "broken.so").write_text("not a module")
    env = {"ROWMILL_PLUGIN_PATH": f"{os.environ['ROWMILL_PLUGIN_PATH']}:{tmp_path}"}
    assert "broken.so was not loaded" in rowmill("steps", env=env).err
    assert "broken.so was not loaded" in rowmill("steps", "absent", env=env, status=2).err
    assert "broken.so" not in rowmill("steps", "dummy", env=env | {"LD_DEBUG": "files"}).err


def test_plugins_are_found_beside_the_library(tmp_path):
    build = os.environ["G_TEST_BUILDDIR"]
    plugins = tmp_path / "rowmill" / "plugins"
    plugins.mkdir(parents=True)
    shutil.copy(f"{build}/.libs/librowmill.so.0", tmp_path)
    shutil.copy(f"{build}/tests/engine/.libs/test-steps.so", plugins)
    job = transformation(tmp_path / "job.json", step("Count", "numbers"))
    env = {"ROWMILL_PLUGIN_PATH": "", "LD_LIBRARY_PATH": str(tmp_path)}
    assert rowmill("run", job, env=env).err.split()[-4:] == ["0", "5", "0", "Count"]
