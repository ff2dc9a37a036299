"""Runs `auditwheel repair` with these arguments, so that the wheel needs nothing but Python.

The manylinux policy expects GLib of every system, but a minimal one has none, and Rowmill needs a
recent one. auditwheel has no option to graft such a library, so it gets a policy without it.
"""

import json
import sys
import tempfile
from pathlib import Path

from auditwheel import policy
from auditwheel.libc import Libc
from auditwheel.main import main

GLIB = {"libglib-2.0.so.0", "libgobject-2.0.so.0", "libgthread-2.0.so.0"}

policies = json.loads(policy._POLICY_JSON_MAP[Libc.GLIBC].read_text())
for each in policies:
    each["lib_whitelist"] = [name for name in each["lib_whitelist"] if name not in GLIB]

with tempfile.TemporaryDirectory() as folder:
    policy._POLICY_JSON_MAP[Libc.GLIBC] = path = Path(folder) / "policy.json"
    path.write_text(json.dumps(policies))
    # The library is in the wheel already, where its modules find it loaded.
    sys.argv[1:1] = ["repair", "--exclude", "librowmill.so.0"]
    sys.exit(main())
