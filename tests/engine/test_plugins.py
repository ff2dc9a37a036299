"""Which modules a run loads."""

import configparser
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support import EXAMPLES, TOP, rowmill, step, transformation

BUILT = Path(os.environ["G_TEST_BUILDDIR"]) / "plugin" / ".libs"


def loaded(*args):
    log = rowmill(*args, env={"LD_DEBUG": "files"}).err
    return set(re.findall(rf"calling init: {re.escape(str(BUILT))}/(\S+)", log))


def test_a_run_loads_only_the_modules_of_its_steps(tmp_path):
    orders = EXAMPLES / "orders.avro"
    assert loaded("read", orders, "--to", "csv") == {"avro.so", "basic.so"}
    assert loaded("steps", "avro-output") == {"avro-output.so"}


@pytest.mark.parametrize("module", sorted(each.name for each in BUILT.glob("*.so")))
def test_the_manifest_lists_the_steps_of(module, tmp_path):
    manifest = configparser.ConfigParser()
    manifest.read(TOP / "plugin" / "manifest.ini")
    shutil.copy(BUILT / module, tmp_path)
    listing = rowmill("steps", env={"ROWMILL_PLUGIN_PATH": str(tmp_path)}).out

    ids = re.findall(r"^ *([a-z][a-z-]+)  ", listing, flags=re.M)
    assert sorted(ids) == sorted(manifest["Steps"][module].split(";"))


RELEASE = "d5affaf"


def test_a_plugin_built_against_the_first_release_still_runs(tmp_path):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    archive = subprocess.run(["git", "archive", RELEASE], cwd=TOP, capture_output=True, check=False)
    if archive.returncode != 0 or not (TOP / ".git").exists():
        pytest.skip("the release is not in this tree's history")
    subprocess.run(["tar", "x", "src", "data"], input=archive.stdout, cwd=tmp_path, check=True)
    flags = subprocess.check_output(["pkg-config", "--cflags", "gio-2.0"], text=True).split()
    flags += [f"-I{folder}" for folder in (tmp_path / "src").iterdir()]
    source = tmp_path / "data/examples/plugin/running-total.c"
    subprocess.run(["cc", "-shared", "-fPIC", *flags, source, "-o", tmp_path / "a.so"], check=True)

    job = transformation(
        tmp_path / "job.json",
        step("Read", "avro-input", source=[EXAMPLES / "orders.avro"], limit=2),
        step("Add up", "running-total", field="id"),
    )
    env = {"ROWMILL_PLUGIN_PATH": f"{tmp_path}:{BUILT}"}
    rows = rowmill("preview", job, "--to", "jsonl", env=env).rows
    assert [row["total_1"] for row in rows] == [1001, 2003]
    assert [item["sku"] for item in rows[0]["items"]] == ["SENCHA", "MUG"]
