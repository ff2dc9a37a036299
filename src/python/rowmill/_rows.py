"""The rows that go into a step, as Arrow's capsules."""

from __future__ import annotations

from collections.abc import Iterable, Sized
from typing import Any

from rowmill import _native
from rowmill._errors import Error


def is_arrow(data: object) -> bool:
    return hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__")


class ArrowRows:
    def __init__(self, data: Any) -> None:
        self._data = data
        self._is_spent = False

    def __call__(self) -> object:
        # A stream that has been read would give no rows, and no error.
        if self._is_spent:
            raise Error("the messages came from a stream, which can be read only once")
        self._is_spent = not isinstance(self._data, Sized)
        if hasattr(self._data, "__arrow_c_stream__"):
            return self._data.__arrow_c_stream__()
        return self._data.__arrow_c_array__()


def _to_bytes(message: object) -> bytes | None:
    if message is None or isinstance(message, bytes):
        return message
    if isinstance(message, str):
        return message.encode()
    if isinstance(message, bytearray | memoryview):
        return bytes(message)
    raise TypeError(f"a message is bytes, text or None, not {type(message).__name__}")


class Messages:
    def __init__(self, messages: Iterable[object]) -> None:
        if isinstance(messages, str | bytes | bytearray | memoryview):
            raise TypeError("this is one message; put it in a list")
        self._messages = tuple(
            each if type(each) is bytes else _to_bytes(each) for each in messages
        )

    def __call__(self) -> object:
        return _native.export_messages(self._messages)
