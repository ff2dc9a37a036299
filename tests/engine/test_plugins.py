"""Which modules a run loads."""

import configparser
import os
import re
import shutil
from pathlib import Path

import pytest
from support import EXAMPLES, TOP, rowmill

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
