"""The data source behind `spark.read.format("rowmill")`."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa
from pyspark.sql.datasource import DataSource, DataSourceReader, InputPartition
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from rowmill import DataError, Reader, SettingsError
from rowmill._request import Request, list_fields
from rowmill._splits import Split, fix_columns, list_files, narrow, plan_splits

__all__ = ["RowmillDataSource"]

DEFAULT_SPLIT_BYTES = 128 * 1024 * 1024


def _parse_json(name: str, text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise SettingsError(f"{name}: {text!r} is not JSON: {error}") from None


def _parse_number(name: str, text: str, least: int) -> int:
    if not text.isdecimal() or int(text) < least:
        raise SettingsError(f"{name}: {text!r} is not a whole number from {least} on")
    return int(text)


def _make_absolute(location: str) -> str:
    """Executors have working folders of their own."""
    if location == "-":
        raise SettingsError("Spark cannot read standard input")
    is_relative = location and not re.match(r"[a-zA-Z][\w+.-]*:/|\$\{", location)
    return os.path.join(os.getcwd(), location) if is_relative else location


def _new_request(options: dict[str, str]) -> Request:
    paths = _parse_json("paths", options.pop("paths", "[]"))
    paths += [options.pop(name) for name in ("path", "source") if name in options]
    if not paths:
        raise SettingsError("there is nothing to read; give load() a file, folder, glob or URL")
    variables = _parse_json("variables", options.pop("variables", "{}"))
    timezone = options.pop("timezone", "UTC")
    threads = _parse_number("threads", options.pop("threads", "1"), 0)

    settings: dict[str, object] = dict(options)
    if "fields" in options:
        settings["fields"] = list_fields(_parse_json("fields", options["fields"]))
    if "schema" in options:
        settings["schema"] = _make_absolute(options["schema"])
    for name in ("schema-imports", "writer-schemas"):
        if text := options.get(name):
            several = _parse_json(name, text) if text.startswith("[") else [text]
            settings[name] = [_make_absolute(each) for each in several]
    request = Request(settings, {}, variables, timezone, threads)
    return request.with_locations("source", map(_make_absolute, paths))


def _get_spark_type(kind: pa.DataType) -> pa.DataType:
    """The nearest type that Spark has and that loses nothing."""
    if pa.types.is_struct(kind):
        return pa.struct([(each.name, _get_spark_type(each.type)) for each in kind])
    if pa.types.is_map(kind):
        return pa.map_(kind.key_type, _get_spark_type(kind.item_type))
    if pa.types.is_list(kind):
        return pa.list_(_get_spark_type(kind.value_type))
    if pa.types.is_time(kind) or pa.types.is_decimal256(kind):
        return pa.string()
    if pa.types.is_timestamp(kind):
        return pa.int64() if kind.unit == "ns" else pa.timestamp("us", kind.tz and "UTC")
    return getattr(kind, "storage_type", kind)


def _convert(column: pa.Array, kind: pa.DataType, name: str) -> pa.Array:
    """Rowmill's arrays have no offset, so their children can be replaced as they are."""
    if column.type == kind:
        return column
    if pa.types.is_nested(kind):
        is_struct = pa.types.is_struct(kind)
        children = [
            _convert(
                column.field(n) if is_struct else column.values,
                kind.field(n).type,
                f"{name}.{kind.field(n).name}" if is_struct else f"{name}[*]",
            )
            for n in range(kind.num_fields)
        ]
        buffers = column.buffers()[: kind.num_buffers]
        return pa.Array.from_buffers(kind, len(column), buffers, children=children)
    if pa.types.is_decimal256(column.type):
        # Arrow's own text has an exponent where the value is small.
        texts = [None if each is None else f"{each:f}" for each in column.to_pylist()]
        return pa.array(texts, kind)
    try:
        return column.cast(kind)
    except pa.ArrowInvalid as error:
        raise DataError(f"{name}: {error}; give this field the type Integer or String") from None


@dataclass
class _SplitReader(DataSourceReader):
    """It has no `pushFilters`. Spark 4.1 keeps one planned read for each `load()`, so a filter that
    one query pushed would silently take rows from the frame's later queries."""

    request: Request
    own_schema: pa.Schema
    splits: list[Split]

    @property
    def schema(self) -> pa.Schema:
        return pa.schema([(each.name, _get_spark_type(each.type)) for each in self.own_schema])

    def partitions(self) -> list[InputPartition]:
        return [InputPartition(split) for split in self.splits]

    def read(self, partition: InputPartition) -> Iterator[pa.RecordBatch]:
        schema, rows = self.schema, Reader(narrow(self.request, partition.value))
        if rows.schema != self.own_schema:
            raise DataError(
                "this split has other columns than load() found; if no file has changed since,"
                " give the option schema, or fields with types"
            )
        for batch in rows:
            pairs = zip(batch.columns, schema, strict=True)
            columns = [_convert(column, field.type, field.name) for column, field in pairs]
            yield pa.RecordBatch.from_arrays(columns, schema=schema) if columns else batch


class RowmillDataSource(DataSource):
    """Takes Avro Input's settings, and `split-size`, `variables`, `timezone` and `threads`."""

    @classmethod
    def name(cls) -> str:
        return "rowmill"

    # Spark passes the instance on from schema() to reader(), so the files are listed once.
    @cached_property
    def _reader(self) -> _SplitReader:
        options = {name.lower().replace("_", "-"): text for name, text in self.options.items()}
        split_size = options.pop("split-size", str(DEFAULT_SPLIT_BYTES))
        split_bytes = _parse_number("split-size", split_size, 1)
        request = _new_request(options)
        files = list_files(request)
        request = fix_columns(request, files)
        splits = list(plan_splits(request, files, split_bytes))
        return _SplitReader(request, Reader(request).schema, splits)

    def schema(self) -> StructType:
        return from_arrow_schema(self._reader.schema, prefer_timestamp_ntz=True)

    def reader(self, schema: StructType) -> DataSourceReader:
        given, own = schema.simpleString(), self.schema().simpleString()
        if given != own:
            raise SettingsError(
                f"the columns are {own}, not {given}; choose them with the option fields"
            )
        return self._reader
