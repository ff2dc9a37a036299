"""The wheel of `./dev wheel`, in a fresh Debian root that has Python and no more. It needs root."""

import os
import shutil
import subprocess

import pytest
from integration.python_package import call
from registry_server import confluent
from support import EXAMPLES, TOP, rowmill

USE = """
import json, sys, rowmill
orders = rowmill.read("/orders.avro", ["id", "day:String:EEEE=placed"], timezone="Asia/Tokyo")
rowmill.write(orders, "/days.avro", codec="zstandard")
days = rowmill.read("/days.avro")
messages = rowmill.decode([bytes.fromhex(sys.argv[2])], registry=sys.argv[1])
print(json.dumps([days.types, messages.types]))
"""


@pytest.mark.skipif(os.getuid() != 0, reason="only root can change the root folder")
def test_it_needs_only_python(tmp_path, registry):
    wheel = call(TOP / "dev", "wheel").strip()
    root = tmp_path / "root"
    packages = "--include=python3,python3-venv,tzdata"
    call("mmdebstrap", "--variant=minbase", "--mode=root", packages, "bookworm", root)
    assert not [*root.glob("usr/lib/*/libglib*"), *root.glob("usr/bin/*cc")]

    def run(*command):
        env = {"PATH": "/usr/sbin:/usr/bin", "LC_ALL": "C.UTF-8"}
        return subprocess.check_output(["chroot", root, *command], env=env, text=True)

    for file in (wheel, EXAMPLES / "orders.avro"):
        shutil.copy(file, root)
    run("python3", "-m", "venv", "/venv")
    run("/venv/bin/pip", "install", "--no-index", f"/{os.path.basename(wheel)}")
    message = confluent(registry.register("t", "boolean"), b"\1")

    types = run("/venv/bin/python", "-c", USE, registry.url, message.hex())
    assert types == '[{"id": "Integer", "day": "String"}, {"field0": "Boolean"}]\n'
    days = rowmill("read", root / "days.avro", "--to=csv", "--limit=1").out
    assert days == "id,day\n1001,Monday\n"
