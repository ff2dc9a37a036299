"""Installs the Python package as a user would, beside the libraries that take its rows."""

import hashlib
import importlib
import os
import random
import shutil
import site
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from unittest.mock import patch

from avro_bytes import container
from bench.workloads import NESTED
from support import EXAMPLES, TOP

VENV = TOP / "build" / "venv-python"
PYTHON = VENV / "bin" / "python"
REQUIREMENTS = [
    "adbc-driver-postgresql==1.13.0",
    "duckdb==1.5.5",
    "pandas==3.1.2",
    "polars==2.2.0",
    "pyarrow==27.0.0",
    "pyspark==4.1.4",
]

# Nothing of the build that runs the tests may show through.
BARE = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("ROWMILL_", "LD_LIBRARY_PATH", "GIT_"))
}


def call(*command, **options):
    done = subprocess.run(command, env=BARE, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install_from_git(files):
    """The repository has the working tree's files, and is gone before the package is used."""
    with tempfile.TemporaryDirectory() as folder:
        call("cp", "--parents", *files, folder, cwd=TOP)
        call("git", "init", cwd=folder)
        call("git", "add", ".", cwd=folder)
        author = ["-c", "user.name=Test", "-c", "user.email=test@localhost"]
        call("git", *author, "commit", "-m", "Test", cwd=folder)
        url = f"git+{Path(folder).as_uri()}#subdirectory=src/python"
        call(PYTHON, "-m", "pip", "install", "--force-reinstall", url)


def is_stamped(name, text):
    return (VENV / name).exists() and (VENV / name).read_text() == text


@cache
def install_requirements():
    """Makes them importable here too. What has not changed is not installed again."""
    if not is_stamped("requirements", str(REQUIREMENTS)):
        shutil.rmtree(VENV, ignore_errors=True)
        call("/usr/bin/python3", "-m", "venv", VENV)
        call(PYTHON, "-m", "pip", "install", "--no-compile", "--use-pep517", *REQUIREMENTS)
        (VENV / "requirements").write_text(str(REQUIREMENTS))
    site.addsitedir(str(next(VENV.glob("lib/python*/site-packages"))))


@cache
def install():
    install_requirements()
    listed = call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=TOP)
    files = [name for name in sorted(listed.split("\0")) if (TOP / name).is_file()]
    built = [name for name in files if not name.startswith(("tests/", "docs/"))]
    digest = hashlib.sha256(b"".join((TOP / name).read_bytes() for name in built)).hexdigest()
    if not is_stamped("sources", digest):
        install_from_git(files)
        (VENV / "sources").write_text(digest)

    # The library looks for its plugins once.
    with patch.dict(os.environ, BARE, clear=True):
        importlib.import_module("rowmill").read(EXAMPLES / "orders.avro")


def load_requirement(module):
    """A library alone, without Rowmill's package."""
    install_requirements()
    return importlib.import_module(module)


def load(module):
    install()
    return importlib.import_module(module)


ORDER_FIELDS = ["id", "email=customer.email", "sku=items[*].sku", "price=items[*].price"]


def write_orders(path, n_orders=6000):
    """Writes the nested workload, and returns the rows that ORDER_FIELDS stand for."""
    rng = random.Random(7)
    orders = [NESTED.make_record(rng, n) for n in range(n_orders)]
    blocks = [orders[first : first + 200] for first in range(0, n_orders, 200)]
    path.write_bytes(container(NESTED.schema, *blocks, codec="snappy"))
    return [
        (order["id"], order["customer"]["email"], item["sku"], item["price"])
        for order in orders
        for item in order["items"]
    ]


def blocks_of(page, language):
    parts = (TOP / "docs" / page).read_text().split(f"```{language}\n")
    return [part.split("```")[0] for part in parts[1:]]
