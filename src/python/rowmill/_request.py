"""Turns the arguments of a call into what the library opens a step with."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import IO, Any, TypeAlias

from rowmill import _native
from rowmill._errors import SettingsError
from rowmill._files import Bytes, FileObject, Files

Location: TypeAlias = "str | os.PathLike[str]"
Source: TypeAlias = "Location | bytes | bytearray | memoryview | IO[bytes]"
Fields: TypeAlias = "str | Mapping[str, str] | Iterable[str | Mapping[str, str]]"

MAX_THREADS = 1024


def list_fields(fields: Fields) -> list[str | Mapping[str, str]]:
    """The lines of the field table."""
    if isinstance(fields, Mapping):
        return [{"name": name, "path": path} for name, path in fields.items()]
    return [fields] if isinstance(fields, str) else list(fields)


def _is_schema_text(schema: object) -> bool:
    is_text = isinstance(schema, str) and schema.lstrip().startswith(("{", "[", '"'))
    return is_text and not os.path.exists(str(schema))


def _refuse_value(value: object) -> str:
    raise TypeError(f"a setting cannot be of type {type(value).__name__}")


@dataclass(frozen=True)
class Request:
    """Plain data, so that it can go to another process."""

    settings: Mapping[str, object]
    # The settings whose values are locations, in which `${` is only text.
    locations: Mapping[str, list[str]]
    variables: Mapping[str, object] = field(default_factory=dict)
    timezone: str = "UTC"
    threads: int = 0
    step: str = "avro-input"
    objects: Mapping[str, Bytes | FileObject] = field(default_factory=dict)
    # Exports the incoming rows.
    export_rows: Callable[[], object] | None = None

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any], **members: Any) -> Request:
        settings, locations = {}, {}
        for keyword, value in keywords.items():
            name = keyword.replace("_", "-")
            items = value if isinstance(value, list | tuple) else [value]
            if any(isinstance(each, os.PathLike) for each in items):
                locations[name] = [os.fspath(each) for each in items]
            elif name == "schema" and isinstance(value, Mapping | list):
                settings["schema-text"] = json.dumps(value)
            elif name == "schema" and _is_schema_text(value):
                settings["schema-text"] = value
            elif value is not None:
                settings[name] = list_fields(value) if name == "fields" else value
        return cls(settings, locations, **members)

    def with_locations(self, name: str, sources: Source | Iterable[Source]) -> Request:
        """Bytes and file objects get locations too, which count them from 1."""
        is_one = isinstance(sources, str | bytes | bytearray | memoryview)
        is_many = isinstance(sources, Iterable) and not is_one and not hasattr(sources, "read")
        given: Any = sources
        items = given if is_many else [given]
        locations, objects = [], dict(self.objects)
        for number, item in enumerate(items, 1):
            if isinstance(item, str | os.PathLike):
                locations.append(os.fspath(item))
                continue
            is_bytes = isinstance(item, bytes | bytearray | memoryview)
            if not is_bytes and not hasattr(item, "read"):
                raise TypeError(
                    "a source is a path, a URL, bytes, a binary file object or a list of them,"
                    f" not {type(item).__name__}"
                )
            file: Bytes | FileObject = Bytes(item) if is_bytes else FileObject(item)
            locations.append(f"{file.scheme}://{number}")
            objects[locations[-1]] = file
        if "" in locations:
            raise SettingsError("a file's name cannot be empty")
        return replace(self, locations={**self.locations, name: locations}, objects=objects)

    def with_settings(self, settings: Mapping[str, object]) -> Request:
        return replace(self, settings={**self.settings, **settings})

    def is_read_once(self) -> bool:
        return any(each.is_read_once for each in self.objects.values()) or any(
            each == "-"
            or (os.path.exists(each) and not (os.path.isfile(each) or os.path.isdir(each)))
            for each in self.locations["source"]
        )

    def open(self) -> _native.Step:
        if not 0 <= self.threads <= MAX_THREADS:
            raise SettingsError(f"threads: {self.threads} is not from 0 to {MAX_THREADS}")
        literals = [(name, each) for name, items in self.locations.items() for each in items]
        return _native.Step(
            self.step,
            json.dumps(self.settings, default=_refuse_value, ensure_ascii=False),
            [os.fsencode(text) for pair in literals for text in pair],
            [str(text).encode() for pair in self.variables.items() for text in pair],
            self.timezone,
            self.threads,
            Files(self.objects) if self.objects else None,
            self.export_rows() if self.export_rows else None,
        )

    def ask(self, query: str | None, argument: str = "") -> list[dict[str, str]]:
        """The step's answer. With no query, the files of the location `argument`."""
        answer: list[dict[str, str]] = json.loads(self.open().ask(query, os.fsencode(argument)))
        return answer
