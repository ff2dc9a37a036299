"""The C programs of docs/arrow.md, built against what is installed."""

import shlex
import subprocess

import pytest
import stage
from avro.datafile import DataFileReader
from avro.io import DatumReader
from support import EXAMPLES, SANITIZED, TOP

PAGE = TOP / "docs" / "arrow.md"


def build(folder, number, *more_flags):
    env = stage.environment(folder)
    (folder / "main.c").write_text(PAGE.read_text().split("```c\n")[number].split("```")[0])
    flags = shlex.split(stage.output("pkg-config", "--cflags", "--libs", "rowmill", env=env))
    flags += ["-fsanitize=address,undefined"] * SANITIZED
    stage.output("cc", "-Wall", "-Werror", "main.c", "-o", "main", *flags, *more_flags, cwd=folder)
    env["ROWMILL_PLUGIN_PATH"] = str(stage.find("rowmill/plugins"))
    return lambda *args: subprocess.run(
        [folder / "main", *args], env=env, capture_output=True, text=True, timeout=120
    )


@pytest.fixture(scope="module")
def count(tmp_path_factory):
    return build(tmp_path_factory.mktemp("arrow"), 2)


def test_it_decodes_messages_without_glib(tmp_path):
    done = build(tmp_path, 1, "-MD", "-MF", "headers")()

    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == "n = 1\nn = 2\nn = 42\n1 rejected\n"
    assert done.stdout in PAGE.read_text()
    assert "glib-2.0" not in (tmp_path / "headers").read_text()


def test_it_counts(count):
    with DataFileReader((EXAMPLES / "orders.avro").open("rb"), DatumReader()) as orders:
        coupons = [order["coupon"] for order in orders]
    done = count(EXAMPLES / "orders.avro")

    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == f"{len(coupons)} rows, {coupons.count(None)} nulls\n"
    assert done.stdout in PAGE.read_text()


def test_it_reports_damage(count, tmp_path):
    (tmp_path / "cut.avro").write_bytes((EXAMPLES / "orders.avro").read_bytes()[:-20])
    done = count(tmp_path / "cut.avro")

    assert (done.returncode, done.stdout) == (1, "")
    assert "cut.avro: block" in done.stderr
