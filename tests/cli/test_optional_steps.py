"""What the command says of a step that the build lacks."""

import os
from pathlib import Path

import pytest
from support import EXAMPLES, rowmill, step, transformation


@pytest.fixture(autouse=True)
def without_parquet(tmp_path, monkeypatch):
    built = Path(os.environ["G_TEST_BUILDDIR"], "plugin/.libs")
    for name in ("manifest.ini", "avro.so", "basic.so"):
        (tmp_path / name).symlink_to(built / name)
    monkeypatch.setenv("ROWMILL_PLUGIN_PATH", str(tmp_path))


@pytest.mark.parametrize("flags", [["-o", "a.parquet"], ["--to", "Parquet"]])
def test_a_format(tmp_path, flags):
    error = rowmill("read", EXAMPLES / "orders.avro", *flags, cwd=tmp_path, status=2).err
    assert "lacks the step parquet-output" in error
    assert "--with-parquet" in error


def test_a_step_in_a_file(tmp_path):
    steps = (
        step("Read", "avro-input", source=[EXAMPLES / "orders.avro"]),
        step("Write", "parquet-output", file="a.parquet"),
    )
    error = rowmill("run", transformation(tmp_path / "job.json", *steps), status=2).err
    assert "Write: this build of Rowmill lacks the step parquet-output" in error
