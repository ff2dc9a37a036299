"""Turns Spark's filters into Avro Input's `where`.

Spark applies every filter again, so one that is left out costs only time. One is pushed only where
both surely agree: not on floats, whose NaN differs, nor on timestamps or converted values.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any

from rowmill._errors import SettingsError
from rowmill._reader import Reader
from rowmill._request import Request

SIGNS = {
    "EqualTo": "=",
    "EqualNullSafe": "=",
    "GreaterThan": ">",
    "GreaterThanOrEqual": ">=",
    "LessThan": "<",
    "LessThanOrEqual": "<=",
}
PATTERNS = {"StringStartsWith": "{}%", "StringEndsWith": "%{}", "StringContains": "%{}%"}
NULL_TESTS = {"IsNull": "is null", "IsNotNull": "is not null"}
VALUE_TYPES = {"Integer": int, "BigNumber": Decimal, "String": str, "Boolean": bool, "Date": date}
NAME = r"[A-Za-z_][A-Za-z0-9_]*"
PLAIN_PATH = re.compile(rf"{NAME}(\.{NAME})*")


def _get_plain_path(line: str | Mapping[str, str]) -> str | None:
    """The path of a line of the field table that neither converts nor expands."""
    if isinstance(line, str):
        path = re.sub(rf"^{NAME}=", "", line)
    else:
        path = line.get("path", "") if set(line) <= {"name", "path"} else ""
    return path if PLAIN_PATH.fullmatch(path) else None


class _Translator:
    def __init__(self, request: Request) -> None:
        self.columns = json.loads(Reader(request)._columns)
        self.variables = dict(request.variables)
        names = [each["name"] for each in self.columns]
        if isinstance(lines := request.settings.get("fields"), list) and lines:
            self.paths = dict(zip(names, map(_get_plain_path, lines), strict=False))
        else:
            self.paths = {
                each["name"]: _get_plain_path({"path": each["path"]})
                for each in request.ask("children")
            }

    def find(self, attribute: tuple[str, ...]) -> tuple[str, str] | None:
        """The path and row type of a column, or of a member of records."""
        column: dict[str, Any] = {"type": "Record", "children": self.columns}
        for name in attribute:
            members = column.get("children", []) if column["type"] == "Record" else []
            if not (column := next((each for each in members if each["name"] == name), {})):
                return None
        path = ".".join([self.paths.get(attribute[0]) or "", *attribute[1:]])
        is_usable = PLAIN_PATH.fullmatch(path) and not column.get("json")
        return (path, column["type"]) if is_usable and column["type"] in VALUE_TYPES else None

    def bind(self, value: object) -> str:
        """A variable's value is never read as syntax."""
        name = f"spark.filter.{len(self.variables)}"
        self.variables[name] = f"{value:f}" if isinstance(value, Decimal) else str(value)
        return f"${{{name}}}"

    def translate(self, test: Any) -> str | None:
        kind = type(test).__name__
        if kind == "Not":
            # Null is unequal to a value for that test, and neither equal nor unequal for `=`.
            inner = type(test.child).__name__ != "EqualNullSafe" and self.translate(test.child)
            return f"not ({inner})" if inner else None
        if not (found := self.find(getattr(test, "attribute", ("",)))):
            return None
        path, row_type = found
        if kind in NULL_TESTS:
            return f"{path} {NULL_TESTS[kind]}"

        values = test.value if kind == "In" else [getattr(test, "value", None)]
        if not values or any(
            type(v) is not VALUE_TYPES[row_type] or "\0" in str(v) for v in values
        ):
            return None
        if kind == "In":
            return f"{path} in ({', '.join(map(self.bind, values))})"
        if kind in SIGNS:
            return f"{path} {SIGNS[kind]} {self.bind(test.value)}"
        if kind in PATTERNS and not re.search(r"[%_\\]", test.value):
            return f"{path} like {self.bind(PATTERNS[kind].format(test.value))}"
        return None


def push_filters(request: Request, filters: Iterable[object]) -> Request:
    """A request that gives at least the rows that pass all of `filters`."""
    if request.has_fixed_table():
        return request
    translator = _Translator(request)
    for test in filter(None, map(translator.translate, filters)):
        before = request.settings.get("where")
        settings: dict[str, object] = {"where": f"({before}) and {test}" if before else test}
        if not request.settings.get("fields"):
            settings["allow-missing"] = True
        narrower = replace(request.with_settings(settings), variables=translator.variables)
        try:
            Reader(narrower)
        except SettingsError:
            # Such as a name that is one of the expression's keywords.
            continue
        request = narrower
    return request
