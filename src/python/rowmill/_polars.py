"""Data frames of Polars, and what a lazy one pushes down."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import Any

import polars as pl
from polars.io.plugins import register_io_source

from rowmill._errors import SettingsError
from rowmill._reader import Reader
from rowmill._request import Request

# Each of these makes the field table, or judges the data by the paths in it.
TABLE_BOUND_SETTINGS = {"druid-spec", "json-style", "on-extra-field", "on-missing-field", "pdi"}
SOURCE_INFO_COLUMNS = 3
MAX_DECIMAL_DIGITS = 38
# Polars takes longer over each frame than decoding one batch does.
BATCHES_PER_FRAME = 16


def _check_decimals(columns: list[dict[str, Any]], prefix: str = "") -> None:
    for column in columns:
        name = prefix + column["name"]
        if column["storage"] == "d:" and column["length"] > MAX_DECIMAL_DIGITS:
            raise SettingsError(
                f"{name}: Polars has no decimal of {column['length']} digits;"
                " give this field the type String"
            )
        _check_decimals(column.get("children", []), f"{name}.")


def _get_schema(reader: Reader) -> pl.Schema:
    _check_decimals(json.loads(reader._columns))
    return pl.Schema(reader)


def collect(reader: Reader) -> pl.DataFrame:
    empty = pl.DataFrame(schema=_get_schema(reader))
    return pl.concat([pl.DataFrame(each) for each in reader._pull()] or [empty], rechunk=False)


def _may_decide_rows(line: object, has_where: bool) -> bool:
    """A line may multiply the rows, or give a path the name or type that `where` knows it by."""
    marks = ["*", "${", ":", "="] if has_where else ["*", "${"]
    return any(mark in json.dumps(line) for mark in marks)


def _narrow(reader: Reader, wanted: list[str]) -> tuple[Request, list[str]] | None:
    """A request for the same rows with fewer columns, and the names that those have in `reader`."""
    request, names = reader._request, list(reader.types)
    settings = request.settings
    is_bound = TABLE_BOUND_SETTINGS & {*settings, *request.locations}
    if is_bound or str(settings.get("field-error")).lower() == "skip":
        return None

    if isinstance(lines := settings.get("fields"), list) and lines:
        own = dict(zip(names, lines, strict=False))
        kept = [
            name
            for name in own
            if name in wanted or _may_decide_rows(own[name], "where" in settings)
        ]
    else:
        listed = request.ask("fields" if settings.get("flatten") else "children")
        own = {each["name"]: {"path": each["path"]} for each in listed if each["name"] in names}
        kept = [name for name in own if name in wanted]
        request = request.with_settings({"allow-missing": True})
    if not own:
        return None
    kept = kept or list(own)[:1]
    added = names[-SOURCE_INFO_COLUMNS:] if settings.get("source-info") else []
    return request.with_settings({"fields": [own[name] for name in kept]}), kept + added


def _open(reader: Reader, wanted: list[str], n_rows: int | None) -> tuple[Reader, list[str]]:
    """The reader that does the least work for `wanted`, and the names to give its columns."""
    request, schema = reader._request, _get_schema(reader)
    if request.is_read_once():
        return reader, schema.names()

    limit = {} if n_rows is None or "limit" in request.settings else {"limit": n_rows}
    if len(wanted) < len(schema) and (narrowed := _narrow(reader, wanted)):
        narrow, names = Reader(narrowed[0].with_settings(limit)), narrowed[1]
        # A path's own column need not be the one that the whole record gives.
        if set(wanted) <= set(names) and _get_schema(narrow).dtypes() == [schema[n] for n in names]:
            return narrow, names
    return Reader(request.with_settings(limit)) if limit else reader, schema.names()


def scan(reader: Reader) -> pl.LazyFrame:
    def give_frames(
        columns: list[str] | None, predicate: pl.Expr | None, n_rows: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        wanted = list(reader.types) if columns is None else columns
        source, names = _open(reader, wanted, n_rows)
        with closing(source._pull()) as batches:
            for first in batches:
                more = islice(batches, BATCHES_PER_FRAME - 1 if n_rows is None else 0)
                frame = pl.concat([pl.DataFrame(each) for each in (first, *more)], rechunk=False)
                frame.columns = names
                # Polars hands over a limit only if it comes before the predicate.
                if n_rows is not None:
                    frame = frame.head(n_rows)
                    n_rows -= frame.height
                yield (frame if predicate is None else frame.filter(predicate))[wanted]
                if n_rows == 0:
                    return

    return register_io_source(give_frames, schema=_get_schema(reader), validate_schema=True)
