from __future__ import annotations

import json
import os
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rowmill import _native
from rowmill._errors import Error
from rowmill._request import Request

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow


@dataclass
class Batch:
    """Some rows, for one consumer of Arrow's arrays."""

    export_schema: Callable[[], object]
    capsule: object

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self.export_schema(), self.capsule


class Reader:
    """The rows of a source, which `read` returns. Each consumer reads them from the start."""

    __module__ = "rowmill"

    def __init__(self, request: Request) -> None:
        self._request = request
        self._first = request.open()
        self._columns = self._first.describe()
        # The first run waits for a consumer, since a pipe has no second. A fork cannot use it.
        self._unread = {os.getpid(): self._first}

    def _begin(self) -> _native.Step:
        if step := self._unread.pop(os.getpid(), None):
            return step
        step = self._request.open()
        if step.describe() != self._columns:
            raise Error("the source has other columns than when it was opened; open it again")
        return step

    def _pull(self) -> Generator[Batch, None, None]:
        step = self._begin()
        try:
            while (capsule := step.pull()) is not None:
                yield Batch(step.export_schema, capsule)
        finally:
            step.stop()

    @property
    def types(self) -> dict[str, str]:
        """From each column's name to its row type."""
        return {each["name"]: each["type"] for each in json.loads(self._columns)}

    @property
    def schema(self) -> pyarrow.Schema:
        import pyarrow

        return pyarrow.schema(self)

    def __iter__(self) -> Iterator[pyarrow.RecordBatch]:
        """Only a few batches are in memory at a time."""
        import pyarrow

        return (pyarrow.record_batch(each) for each in self._pull())

    def to_arrow(self) -> pyarrow.Table:
        import pyarrow

        return pyarrow.Table.from_batches(self, self.schema)

    def to_polars(self) -> polars.DataFrame:
        from rowmill._polars import collect

        return collect(self)

    def to_pandas(self, **options: Any) -> pandas.DataFrame:
        """The columns have Arrow's types, since NumPy's make floats of integers beside a null.

        Args:
            options: Those of `pyarrow.Table.to_pandas`. `types_mapper=None` gives NumPy's types.
        """
        import pandas

        return self.to_arrow().to_pandas(**{"types_mapper": pandas.ArrowDtype, **options})

    def __arrow_c_schema__(self) -> object:
        return self._first.export_schema()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """The columns keep their own types, which the protocol allows."""
        return self._first.export_stream(self._begin)

    def __reduce__(self) -> tuple[type[Reader], tuple[Request]]:
        return Reader, (self._request,)

    def __repr__(self) -> str:
        columns = ", ".join(f"{name!r}: {kind}" for name, kind in self.types.items())
        return f"<rowmill.Reader of {columns or 'no columns'}>"
