"""What the tests of the command share: running it, and finding data."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

TOP = Path(__file__).resolve().parent.parent
EXAMPLES = TOP / "data" / "examples"
SANITIZED = "ROWMILL_SANITIZED" in os.environ
PLAIN = {"LC_ALL": "C.UTF-8", "LANGUAGE": "", "G_DEBUG": "fatal-warnings"}


def shared(name):
    """A path under ../shared. Skips the test where that folder is missing."""
    path = TOP.parent / "shared" / name
    if not path.exists():
        if "ROWMILL_REQUIRE_SHARED" in os.environ:
            pytest.fail(f"{path} is missing")
        pytest.skip("../shared is not there")
    return path


@dataclass
class Result:
    status: int
    raw: bytes
    err: str

    @property
    def out(self):
        return self.raw.decode()

    @property
    def rows(self):
        """The output, read as JSON Lines."""
        return [json.loads(line) for line in self.raw.splitlines()]


def rowmill(*args, status=0, stdin=b"", env=None, cwd=None, timeout=120):
    """Runs the command and checks its exit status, unless that is None."""
    done = subprocess.run(
        ["rowmill", *map(str, args)],
        input=stdin,
        capture_output=True,
        env={**os.environ, **PLAIN, **(env or {})},
        cwd=cwd,
        timeout=timeout,
        check=False,
    )
    result = Result(done.returncode, done.stdout, done.stderr.decode())
    assert status is None or result.status == status, result.err
    return result


def read(*args, **options):
    """The rows of `rowmill read`, as dictionaries."""
    return rowmill("read", *args, "--to", "jsonl", **options).rows


def step(name, step_id, **settings):
    """One step of a transformation file. Underscores in the settings' names stand for dashes."""
    settings = {key.replace("_", "-"): value for key, value in settings.items()}
    return {"name": name, "type": step_id, "settings": settings}


def transformation(path, *steps, hops=None, **members):
    """Writes a transformation file, whose steps form a chain unless there are hops."""
    if hops is None:
        names = [each["name"] for each in steps]
        hops = [{"from": a, "to": b} for a, b in zip(names, names[1:], strict=False)]
    document = {"rowmill": 2, "steps": steps, "hops": hops, **members}
    path.write_text(json.dumps(document, default=str))
    return path
