"""The peers that have a Python interface. ../readers.py describes the variables and the output.

Each function does the task on a source. It returns what it read, as pieces that Arrow can take or,
for fastavro, as records; after writing text it returns nothing.
"""

import io
import json
import os
import sys
import time
from functools import cache
from pathlib import Path

import checksum

TASK, OUTPUT, THREADS = (os.environ[f"BENCH_{name}"] for name in ("TASK", "OUTPUT", "THREADS"))
CHECK = bool(os.environ["BENCH_CHECK"])
PATHS = os.environ["BENCH_PATHS"].split(",")
COLUMNS = list(dict.fromkeys(checksum.steps_of(path)[0] for path in PATHS))
SELECTED = ", ".join(f'"{name}"' for name in COLUMNS)
BATCH_ROWS = 32768

os.environ["POLARS_MAX_THREADS"] = THREADS


def files_of(source):
    return sorted(map(str, source.iterdir())) if source.is_dir() else [str(source)]


def pattern_of(source):
    return source / "*.avro" if source.is_dir() else source


def finish_frame(frame):
    """Does the task on one of Polars' lazy frames, streaming unless it is to be kept."""
    frame = frame.select(COLUMNS)
    if TASK == "csv":
        return frame.sink_csv(OUTPUT)
    if TASK == "parquet":
        return frame.sink_parquet(OUTPUT, compression="snappy")
    if TASK == "jsonl":
        return frame.sink_ndjson(OUTPUT)
    return [frame.collect()] if TASK == "table" else frame.collect_batches()


def jetliner(source):
    from jetliner import scan_avro

    return finish_frame(scan_avro(files_of(source)))


def polars_avro(source):
    from polars_avro import scan_avro

    # Its utf8_view is faster, but turns null strings into empty ones.
    return finish_frame(scan_avro(files_of(source), batch_size=BATCH_ROWS, glob=False))


@cache
def frame_of(source):
    """Polars writes neither enums nor time zones."""
    from polars import Categorical, Datetime, Enum, String, col, read_avro

    return read_avro(source).with_columns(
        col(Categorical, Enum).cast(String), col(Datetime).dt.replace_time_zone(None)
    )


def polars(source):
    from polars import read_avro

    if TASK == "encode":
        return frame_of(source).write_avro(OUTPUT, name="Event")
    frames = (read_avro(file, columns=COLUMNS) for file in files_of(source))
    return frames if TASK in ("columns", "table") else finish_frame(next(frames).lazy())


@cache
def duckdb_connection():
    import duckdb_extension_avro
    from duckdb import connect

    connection = connect(config={"threads": THREADS, "autoinstall_known_extensions": False})
    extension = next(Path(duckdb_extension_avro.__path__[0]).rglob("avro.duckdb_extension"))
    return connection.execute(f"LOAD '{extension}'; SET enable_progress_bar = false")


def duckdb(source):
    query = f"SELECT {SELECTED} FROM read_avro('{pattern_of(source)}')"
    if TASK in ("csv", "jsonl"):
        # It reads a decimal as its bytes.
        query = query.replace('"amount"', "('0x' || hex(amount))::INTEGER * 0.01 AS amount")
        duckdb_connection().execute(f"COPY ({query}) TO '{OUTPUT}' (FORMAT {TASK.rstrip('l')})")
        return None
    result = duckdb_connection().execute(query)
    return [result.to_arrow_table()] if TASK == "table" else result.to_arrow_reader(BATCH_ROWS)


@cache
def chdb_session():
    from chdb.session import Session

    session = Session()
    session.query(f"SET max_threads = {THREADS}, max_parsing_threads = {THREADS}")
    session.query("SET output_format_arrow_compression_method = 'none'")
    return session


def chdb(source):
    query = f"SELECT {SELECTED} FROM file('{pattern_of(source)}', Avro)"
    if TASK in ("csv", "jsonl"):
        text_format = "CSVWithNames" if TASK == "csv" else "JSONEachRow"
        settings = "SETTINGS format_csv_null_representation = ''"
        chdb_session().query(
            f"{query} {settings} INTO OUTFILE '{OUTPUT}' TRUNCATE FORMAT {text_format}"
        )
        return None
    if TASK == "table" or CHECK:
        # An enum would come as its numbers.
        query = query.replace('"state"', "toLowCardinality(toString(state)) AS state")
        return [chdb_session().query(query, "ArrowTable")]
    return [range(chdb_session().query(query, "Null").storage_rows_read())]


@cache
def messages_of(source):
    from fastavro import reader

    with source.open("rb") as file:
        return [envelope["message"] for envelope in reader(file)]


def fastavro(source):
    from fastavro import json_reader, parse_schema, reader, schemaless_reader

    path = os.environ["BENCH_SCHEMA"]
    schema = parse_schema(json.loads(Path(path).read_text())) if path else None
    if TASK == "messages":
        yield from (schemaless_reader(io.BytesIO(m[5:]), schema) for m in messages_of(source))
    elif TASK == "json-datums":
        with source.open(encoding="utf-8") as file:
            yield from json_reader(file, schema)
    else:
        for name in files_of(source):
            with open(name, "rb") as file:
                yield from reader(file, schema)


def rowmill(source):
    from rowmill import read

    return [read(str(source), threads=int(THREADS)).to_arrow()]


def pyarrow(source):
    """No peer: it reads the Parquet that the others wrote."""
    from pyarrow.parquet import read_table

    return [read_table(source)]


def digest(array, steps):
    """The sum of the digests of an Arrow array's values at the steps."""
    import numpy
    import pyarrow as arrow
    from pyarrow import types

    if steps:
        return digest(array.flatten() if steps[0] == "*" else array.field(steps[0]), steps[1:])
    kind = array.type
    if types.is_floating(kind):
        array = array.cast(arrow.float64())
    elif types.is_timestamp(kind):
        array = array.cast(arrow.timestamp("ms", kind.tz)).cast(arrow.int64())
    elif types.is_integer(kind) or types.is_boolean(kind):
        array = array.cast(arrow.int64())
    else:
        return sum(map(checksum.digest, array.to_pylist()))
    numbers = array.drop_null().to_numpy().view(numpy.uint64)
    return int(numbers.sum()) + len(numbers)


def checksum_of(pieces):
    import pyarrow as arrow

    whole = arrow.concat_tables(map(arrow.table, pieces))
    total = sum(
        weight * digest(chunk, steps[1:])
        for weight, steps in enumerate(map(checksum.steps_of, PATHS), 1)
        for chunk in whole[steps[0]].chunks
    )
    return len(whole), total % checksum.MODULUS


def consume(peer, source):
    """Returns the count and the checksum."""
    result = peer(source)
    if result is None:
        return 0, 0
    if peer is fastavro:
        return checksum.of_records(result, PATHS) if CHECK else (sum(1 for _ in result), 0)
    return checksum_of(result) if CHECK else (sum(map(len, result)), 0)


def main():
    peers = (jetliner, polars_avro, polars, duckdb, chdb, fastavro, rowmill, pyarrow)
    peer = next(each for each in peers if each.__name__ == sys.argv[1].replace("-", "_"))
    source = Path(os.environ["BENCH_INPUT"])
    if peer is fastavro:
        # It has nothing to warm up, and its messages are fetched outside the timing.
        import fastavro as _  # noqa: F401

        if TASK == "messages":
            messages_of(source)
    elif warm_up := os.environ["BENCH_WARM_UP"]:
        consume(peer, Path(warm_up))
        Path(OUTPUT).unlink(missing_ok=True)
    if TASK == "encode":
        frame_of(source)
    start = time.perf_counter()
    count, total = consume(peer, source)
    print(time.perf_counter() - start, count, total)


if __name__ == "__main__":
    main()
