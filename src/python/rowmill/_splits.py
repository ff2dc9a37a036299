"""Divides a read into parts that have the same columns, for several processes to share."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from rowmill._errors import SettingsError
from rowmill._request import Request

# Opening a file costs about as much as reading this much of it.
OPENING_BYTES = 256 * 1024


class File(NamedTuple):
    location: str
    name: str
    size_bytes: int


class Split(NamedTuple):
    locations: list[str]
    # The step's setting; empty for whole files.
    byte_range: str = ""


def list_files(request: Request) -> list[File]:
    return [
        File(each["location"], each["name"], int(each["size"]))
        for location in request.locations["source"]
        for each in request.ask(None, location)
    ]


def holds_containers(request: Request) -> bool:
    """Datums have no sync markers, so nothing tells where one starts."""
    form, framing = (str(request.settings.get(name, "")).lower() for name in ("format", "framing"))
    return not form.endswith("-datum") and framing in ("", "none")


def fix_columns(request: Request, files: list[File]) -> Request:
    """A request that has the columns of all `files`, whichever of them it reads."""
    for name in ("split", "limit"):
        if name in request.settings:
            raise SettingsError(f"{name} would apply to each split, so it cannot be set here")
    # A file that is named has no partition, unless it is known where it was found.
    roots = {"table-roots": request.locations["source"]}
    request = replace(request, locations={**roots, "source": [file.location for file in files]})
    if not holds_containers(request):
        return request
    names = {line["name"] for line in request.ask("schema-files")}
    deciding = [file.location for file in files if file.name in names]
    return replace(
        request, locations={**roots, "source": [files[0].location], "columns-from": deciding}
    )


def plan_splits(request: Request, files: list[File], split_bytes: int) -> Iterator[Split]:
    """Cuts the large files and groups the small ones, in the order of their rows."""
    group: list[str] = []
    group_bytes = 0
    for file in files:
        size_bytes = file.size_bytes if file.size_bytes >= 0 else split_bytes
        if group and group_bytes + size_bytes > split_bytes:
            yield Split(group)
            group, group_bytes = [], 0
        if size_bytes > split_bytes and holds_containers(request):
            for start in range(0, size_bytes, split_bytes):
                yield Split([file.location], f"{start}:{split_bytes}")
        else:
            group.append(file.location)
            group_bytes += size_bytes + OPENING_BYTES
    if group:
        yield Split(group)


def narrow(request: Request, split: Split) -> Request:
    return replace(
        request,
        settings={**request.settings, "split": split.byte_range},
        locations={**request.locations, "source": split.locations},
    )
