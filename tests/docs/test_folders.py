"""A folder includes only the folders before it in the tables of docs/architecture.md."""

import re

import pytest
from support import TOP

SOURCES = ("*.c", "*.h", "*.cc")


def order_of(top):
    page = (TOP / "docs" / "architecture.md").read_text()
    table = page.split(f"| In `{top}` |")[1].split("\n\n")[0]
    cells = re.findall(r"(?m)^\|([^|]*)\|", table)
    return [name for cell in cells for name in re.findall(r"`(\w+)`", cell)]


def files_of(top):
    """Each source file, with the folder right below `top` that it is in."""
    paths = [path for pattern in SOURCES for path in (TOP / top).glob(f"*/**/{pattern}")]
    return {path: path.relative_to(TOP / top).parts[0] for path in paths}


def includes(path):
    names = re.findall(r'(?m)^#\s*include "([^"]+)"', path.read_text())
    return [name for name in names if not (path.parent / name).exists()]


@pytest.mark.parametrize("top", ["src", "plugin/avro"])
def test_folders_include_in_one_direction(top):
    order, files = order_of(top), files_of(top)
    assert set(files.values()) <= set(order)
    rank = {path.name: order.index(folder) for path, folder in files.items()}
    backward = [
        f"{path.relative_to(TOP)} includes {name}"
        for path, folder in files.items()
        for name in includes(path)
        if rank.get(name, 0) > order.index(folder)
    ]
    assert backward == []


def test_the_host_includes_no_plugin():
    headers = {path.name for path in (TOP / "plugin").rglob("*.h")}
    assert headers
    assert [path for path in files_of("src") if headers & set(includes(path))] == []
