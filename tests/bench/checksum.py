"""The checksum that shows that every reader saw the same rows.

A value's digest is 0 for null, and otherwise one more than: the sum of a text's UTF-8 bytes; the
bits of a number as a double; a decimal's unscaled value; a date's days or a timestamp's
milliseconds since 1970; an integer or boolean itself. The checksum is the sum of the digests, each
times its column's position from 1, modulo 2 to the 64.
"""

import csv
import json
import struct
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

MODULUS = 2**64
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def digest(value):
    match value:
        case None:
            return 0
        case str():
            return sum(value.encode()) + 1
        case int():
            return value + 1
        case float():
            return struct.unpack("Q", struct.pack("d", value))[0] + 1
        case Decimal():
            return int(value * 100) + 1
        case bytes():  # a decimal that the reader left as it was
            return int.from_bytes(value, "big", signed=True) + 1
        case datetime():
            instant = value if value.tzinfo else value.replace(tzinfo=UTC)
            return (instant - EPOCH) // timedelta(milliseconds=1) + 1
        case date():
            return (value - EPOCH.date()).days + 1
    raise TypeError(f"no digest for {value!r}")


def steps_of(path):
    return path.replace("[*]", ".*").split(".")


def values_at(value, steps):
    for position, step in enumerate(steps):
        if value is None:
            return []
        if step == "*":
            return [leaf for item in value for leaf in values_at(item, steps[position + 1 :])]
        value = value[step]
    return [value]


def of_records(records, paths):
    """The count and checksum of nested records: a value outside a list counts once."""
    columns = list(enumerate(map(steps_of, paths), 1))
    count = total = 0
    for record in records:
        count += 1
        for weight, steps in columns:
            total += weight * sum(map(digest, values_at(record, steps)))
    return count, total % MODULUS


def of_rows(rows):
    count = total = 0
    for row in rows:
        count += 1
        total += sum(weight * digest(value) for weight, value in enumerate(row, 1))
    return count, total % MODULUS


def expand(record, paths):
    """A row for each item of the record's list."""
    columns = [values_at(record, steps_of(path)) for path in paths]
    n_rows = max(map(len, columns))
    return zip(*(column * (n_rows // len(column)) for column in columns), strict=True)


PARSERS = {
    "int": int,
    "long": int,
    "double": float,
    "float": lambda text: struct.unpack("f", struct.pack("f", float(text)))[0],
    "boolean": {"true": True, "false": False, True: True, False: False}.__getitem__,
    "string": str,
    "enum": str,
    "decimal": Decimal,
    "date": date.fromisoformat,
    "timestamp-millis": datetime.fromisoformat,
}


def parser_for(schema, steps):
    if isinstance(schema, list):
        return parser_for(schema[1], steps)
    if isinstance(schema, str):
        return PARSERS[schema]
    if not steps:
        return PARSERS[schema.get("logicalType", schema["type"])]
    if schema["type"] != "record":
        return parser_for(schema.get("items") or schema["values"], steps[1:])
    field = next(each for each in schema["fields"] if each["name"] == steps[0])
    return parser_for(field["type"], steps[1:])


def of_text(path, text_format, schema, paths):
    """The count and checksum of a CSV or JSON Lines file. No workload has an empty string."""
    parsers = [parser_for(schema, steps_of(each)) for each in paths]
    with path.open(newline="", encoding="utf-8") as file:
        if text_format == "csv":
            rows = csv.reader(file)
            next(rows)
        else:
            objects = (json.loads(line, parse_float=str) for line in file)
            rows = ([each.get(name) for name in paths] for each in objects)
        return of_rows(
            [
                None if cell in ("", None) else parse(cell)
                for parse, cell in zip(parsers, row, strict=True)
            ]
            for row in rows
        )
