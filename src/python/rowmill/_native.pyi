from collections.abc import Callable

from rowmill._files import Files

class Step:
    """One run of a step. The library's `rowmill-embed.h` describes the arguments.

    `rows` is the capsule of an Arrow stream, or a pair of a schema's and an array's.
    """

    def __new__(
        cls,
        step: str,
        settings: str,
        literals: list[bytes],
        variables: list[bytes],
        timezone: str,
        n_threads: int,
        files: Files | None,
        rows: object | None,
        /,
    ) -> Step: ...
    def describe(self) -> str:
        """The columns, as JSON. Call it before any export."""

    def export_schema(self) -> object: ...
    def export_stream(self, begin: Callable[[], Step], /) -> object:
        """A stream with this step's schema. It calls `begin` once its rows are asked for."""

    def pull(self) -> object | None:
        """The capsule of the next batch, or None at the end."""

    def stop(self) -> None:
        """Ends the run, and issues its last warnings."""

    def ask(self, query: str | None, argument: bytes, /) -> str:
        """The answer as JSON. With no query, it lists the files of the location `argument`."""

def export_messages(messages: tuple[bytes | None, ...], /) -> tuple[object, object]:
    """The capsules of an Arrow array of bytes."""
