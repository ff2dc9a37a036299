"""Reads Avro into typed rows for pyarrow, Polars, pandas, DuckDB and any other Arrow consumer."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from rowmill._errors import DataError, DataWarning, Error, SettingsError
from rowmill._reader import Reader
from rowmill._request import Fields, Location, Request, Source
from rowmill._rows import ArrowRows, Messages, is_arrow

if TYPE_CHECKING:
    import polars

__all__ = [
    "DataError",
    "DataWarning",
    "Error",
    "Reader",
    "SettingsError",
    "decode",
    "read",
    "scan_polars",
    "write",
]


def read(
    source: Source | Iterable[Source],
    fields: Fields | None = None,
    *,
    variables: Mapping[str, object] | None = None,
    timezone: str = "UTC",
    threads: int = 0,
    **settings: object,
) -> Reader:
    """Opens Avro data and works out its columns. No row is read until a consumer asks.

    Args:
        source: A file, folder, glob or URL, bytes, a binary file object, or a list of them.
        fields: A list of `PATH` or `NAME[:TYPE[:MASK]]=PATH`, or of the field table's lines as
            dictionaries; or a dictionary from names to paths. By default the columns are the
            record's fields, with their nested types; `flatten=True` makes those flat.
        variables: The values of `${NAME}` in paths and settings.
        timezone: The zone of instants, such as `Europe/Berlin`.
        threads: How many decode; 0 is one for each core.
        settings: Those of Avro Input, with `_` for `-`, as in `on_error="skip"`. `schema` may be a
            file, JSON text or a dictionary.

    Raises:
        Error: The settings are wrong, or a file or its header cannot be read. The reader's own
            methods raise a later fault, and any other consumer an exception of its own.
    """
    request = Request.from_keywords(
        {**settings, "fields": fields},
        variables=dict(variables or {}),
        timezone=timezone,
        threads=threads,
    )
    return Reader(request.with_locations("source", source))


def scan_polars(
    source: Source | Iterable[Source], fields: Fields | None = None, **options: Any
) -> polars.LazyFrame:
    """Like `read`, but a query decodes only the columns and rows that it uses."""
    from rowmill._polars import scan

    return scan(read(source, fields, **options))


def decode(
    messages: Any,
    fields: Fields | None = None,
    *,
    schema: object = None,
    registry: str | None = None,
    variables: Mapping[str, object] | None = None,
    timezone: str = "UTC",
    threads: int = 0,
    **settings: object,
) -> Reader:
    """Decodes messages, such as the values of Kafka's records. None gives a row of nulls.

    Args:
        messages: A list of bytes, or an Arrow array of them. Or an Arrow table, of which
            `source_field` names a column.
        schema: A file, JSON text or a dictionary: the writer's schema or, for framed messages, the
            reader's.
        registry: The URL of a schema registry. The framing is then Confluent's, unless told.

    The other arguments are those of `read`.
    """
    defaults = {"source_field": "message", "format": "binary-datum"}
    if registry is not None:
        defaults["framing"] = "confluent"
    request = Request.from_keywords(
        {**defaults, **settings, "fields": fields, "schema": schema, "registry": registry},
        variables=dict(variables or {}),
        timezone=timezone,
        threads=threads,
        export_rows=ArrowRows(messages) if is_arrow(messages) else Messages(messages),
    )
    return Reader(request)


def write(
    data: Any,
    path: Location,
    *,
    variables: Mapping[str, object] | None = None,
    timezone: str = "UTC",
    threads: int = 0,
    **settings: object,
) -> None:
    """Writes rows to an Avro file, which appears whole or not at all.

    Args:
        data: Any Arrow stream or batch: a `Reader`, a table of pyarrow, a data frame of Polars or
            pandas, a relation of DuckDB. Only a few batches are in memory at a time.
        settings: Those of Avro Output, with `_` for `-`, as in `codec="zstandard"`. `schema` may be
            a file, JSON text or a dictionary; by default it follows from the columns.
    """
    if not is_arrow(data):
        raise TypeError(f"the data must be an Arrow stream, not {type(data).__name__}")
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"the path must be text or a Path, not {type(path).__name__}")
    request = Request.from_keywords(
        settings,
        variables=dict(variables or {}),
        timezone=timezone,
        threads=threads,
        step="avro-output",
        export_rows=ArrowRows(data),
    )
    step = request.with_locations("file", path).open()
    try:
        while step.pull() is not None:
            pass
    finally:
        step.stop()
