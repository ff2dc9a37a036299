"""Sources that are Python's objects, which the library reads through callbacks."""

from __future__ import annotations

import io
import os
import threading
from collections.abc import Callable, Mapping
from typing import IO, TypeAlias

from rowmill._errors import Error

# From an offset and a size to at most that many bytes.
Read: TypeAlias = Callable[[int, int], bytes]

# Each read copies its bytes twice, which costs less while they stay in the processor's cache.
MAX_READ_BYTES = 256 * 1024


class Bytes:
    scheme = "bytes"
    is_read_once = False

    def __init__(self, data: bytes | bytearray | memoryview) -> None:
        self._data = bytes(data)

    def open(self) -> tuple[Read, int, bool]:
        return self._read, len(self._data), False

    def _read(self, offset: int, size: int) -> bytes:
        return self._data[offset : offset + min(size, MAX_READ_BYTES)]


class FileObject:
    """The bytes from where a file stands now. It is never closed here."""

    scheme = "file-object"

    def __init__(self, file: IO[bytes]) -> None:
        if isinstance(file, io.TextIOBase):
            raise TypeError("Avro is binary; open the file with the mode 'rb'")
        self.is_read_once = not (hasattr(file, "seekable") and file.seekable())
        self._file = file
        self._start = 0 if self.is_read_once else file.tell()
        self._n_read = 0
        self._is_open = False
        self._lock = threading.Lock()

    def open(self) -> tuple[Read, int, bool]:
        if not self.is_read_once:
            return self._read_at, -1, False
        if self._is_open:
            raise Error("this file object cannot seek, so it can be read only once")
        self._is_open = True
        return self._read_on, -1, True

    def _read(self, size: int) -> bytes:
        # On a pipe or socket, read() would wait until it has all that it is asked for.
        read = getattr(self._file, "read1", None) if self.is_read_once else None
        data = (read or self._file.read)(min(size, MAX_READ_BYTES))
        if not isinstance(data, bytes | bytearray | memoryview):
            raise TypeError(f"the file object gave {type(data).__name__}, not bytes")
        return bytes(data)

    def _read_at(self, offset: int, size: int) -> bytes:
        with self._lock:
            if self._file.tell() != self._start + offset:
                self._file.seek(self._start + offset)
            return self._read(size)

    def _read_on(self, offset: int, size: int) -> bytes:
        while True:
            n_unwanted = offset - self._n_read
            data = self._read(n_unwanted or size)
            self._n_read += len(data)
            if not n_unwanted or not data:
                return data


class Files:
    """The objects of one read, by the locations that stand for them."""

    def __init__(self, objects: Mapping[str, Bytes | FileObject]) -> None:
        self._objects = objects

    def handles(self, location: bytes) -> bool:
        return os.fsdecode(location) in self._objects

    def open(self, location: bytes) -> tuple[Read, int, bool]:
        """How to read it, its size or -1, and whether it can be read only once."""
        return self._objects[os.fsdecode(location)].open()
