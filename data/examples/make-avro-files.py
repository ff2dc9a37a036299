#!/usr/bin/python3
"""Writes the examples' binary files, with the same bytes on every run.

usage: make-avro-files.py [FOLDER]     Needs Debian's python3-avro.
"""

import json
import sys
import warnings
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import avro.datafile
import avro.errors
import avro.io
import avro.schema

HERE = Path(__file__).resolve().parent

PRICES = {
    "ASSAM": "7.90",
    "CHAI": "6.50",
    "JASMINE": "9.20",
    "KETTLE": "64.00",
    "MATCHA": "18.50",
    "MUG": "12.00",
    "OOLONG": "11.40",
    "SENCHA": "8.75",
}

# Placed (UTC), status, city, zip, coupon, and the quantity of each product.
ORDERS: list[tuple[str, str, str, str, str | None, dict[str, int]]] = [
    ("2026-03-02 08:14:07.120", "SENT", "Lisbon", "1100", None, {"SENCHA": 2, "MUG": 1}),
    ("2026-03-02 09:41:55.008", "SENT", "Zürich", "8001", "SPRING", {"KETTLE": 1}),
    ("2026-03-02 13:05:31.774", "SENT", "Oslo", "0150", None, {"CHAI": 3, "ASSAM": 1, "MUG": 2}),
    ("2026-03-03 07:58:12.390", "VOID", "Lyon", "69001", None, {}),
    ("2026-03-03 11:22:48.615", "SENT", "Kraków", "31-008", None, {"MATCHA": 1}),
    ("2026-03-03 18:30:02.047", "PAID", "Turin", "10121", "HELLO", {"OOLONG": 2, "JASMINE": 1}),
    ("2026-03-04 06:47:19.903", "SENT", "Ghent", "9000", None, {"ASSAM": 6}),
    ("2026-03-04 12:09:40.256", "PAID", "Malmö", "211 22", None, {"KETTLE": 2, "MUG": 4}),
    ("2026-03-04 20:16:27.581", "PAID", "Vienna", "1010", "SPRING", {"MATCHA": 2, "CHAI": 1}),
    ("2026-03-05 10:03:14.832", "PAID", "Porto", "4000", None, {"JASMINE": 1}),
    ("2026-03-05 15:52:36.469", "NEW", "Bremen", "28195", None, {"SENCHA": 1, "OOLONG": 1}),
    ("2026-03-05 21:27:09.711", "NEW", "Tartu", "51003", "HELLO", {"MUG": 1}),
]

FIRST_STOCK_SCHEMA = {
    "type": "record",
    "name": "Stock",
    "namespace": "org.example.shop",
    "fields": [
        {"name": "day", "type": {"type": "int", "logicalType": "date"}},
        {"name": "sku", "type": "string"},
        {"name": "count", "type": "int"},
    ],
}

# As Azure Event Hubs Capture has it.
PROPERTY = ["long", "double", "string", "bytes"]
CAPTURE_SCHEMA = {
    "type": "record",
    "name": "EventData",
    "namespace": "Microsoft.ServiceBus.Messaging",
    "fields": [
        {"name": "SequenceNumber", "type": "long"},
        {"name": "Offset", "type": "string"},
        {"name": "EnqueuedTimeUtc", "type": "string"},
        {"name": "SystemProperties", "type": {"type": "map", "values": PROPERTY}},
        {"name": "Properties", "type": {"type": "map", "values": [*PROPERTY, "null"]}},
        {"name": "Body", "type": ["null", "bytes"]},
    ],
}

# Enqueued (UTC), the device, and its readings.
EVENTS: list[tuple[str, str, list[float]]] = [
    ("3/2/2026 9:05:07 AM", "kettle-1", [21.5, 64.25]),
    ("3/2/2026 1:30:00 PM", "kettle-2", [98]),
]

Record = dict[str, object]


def orders() -> list[Record]:
    records: list[Record] = []
    for number, (placed, status, city, code, coupon, basket) in enumerate(ORDERS, 1001):
        total = sum(
            (Decimal(PRICES[sku]) * quantity for sku, quantity in basket.items()), Decimal()
        )
        records.append(
            {
                "id": number,
                "placed": datetime.fromisoformat(f"{placed}+00:00"),
                "status": status,
                "ship": {"city": city, "zip": code},
                "coupon": coupon,
                "total": round(total * Decimal("0.9") if coupon else total, 2),
                "items": [
                    {"sku": sku, "quantity": quantity, "price": Decimal(PRICES[sku])}
                    for sku, quantity in basket.items()
                ],
            }
        )
    return records


def events() -> list[Record]:
    return [
        {
            "SequenceNumber": number,
            "Offset": str(number * 120),
            "EnqueuedTimeUtc": enqueued,
            "SystemProperties": {},
            "Properties": {"site": "Hamburg"},
            "Body": json.dumps(
                {"device": {"id": device}, "readings": [{"v": each} for each in readings]}
            ).encode(),
        }
        for number, (enqueued, device, readings) in enumerate(EVENTS)
    ]


def write(
    path: Path, schema: str, records: list[Record], header: dict[str, bytes] | None = None
) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    parsed = avro.schema.parse(schema)
    with avro.datafile.DataFileWriter(path.open("wb"), avro.io.DatumWriter(), parsed) as writer:
        writer.sync_marker = bytes(range(0xE0, 0xF0))
        for key, value in (header or {}).items():
            writer.set_meta(key, value)
        for record in records:
            writer.append(record)


def schema_of(name: str, /, **types: object) -> str:
    fields = [{"name": key, "type": [each, "null"]} for key, each in types.items()]
    return json.dumps({"type": "record", "name": name, "fields": fields})


def write_spark_table(folder: Path) -> None:
    """Spark 2 stored the Julian 1575-05-01, which is the Gregorian 11 May."""
    schema = schema_of(
        "topLevelRecord", name="string", founded={"type": "int", "logicalType": "date"}
    )
    for country, version, name, founded in [
        ("CN", b"2.4.8", "Old Leaf", date(1575, 5, 11)),
        ("IN", b"4.1.0", "Hill Garden", date(1859, 3, 1)),
    ]:
        path = folder / f"country={country}" / "part-00000.avro"
        header = {"org.apache.spark.version": version}
        write(path, schema, [{"name": name, "founded": founded}], header)


def write_bigquery_export(path: Path) -> None:
    schema = schema_of(
        "Root",
        id="long",
        pickup={"type": "string", "logicalType": "datetime"},
        paid={"type": "long", "logicalType": "timestamp-micros"},
        total={"type": "bytes", "logicalType": "decimal", "precision": 38, "scale": 9},
    )
    paid = datetime.fromisoformat("2026-03-02 08:14:07+00:00")
    total = Decimal("29.500000000")
    write(
        path, schema, [{"id": 1001, "pickup": "2026-03-04T16:30:00", "paid": paid, "total": total}]
    )


def main() -> None:
    # The library does not know BigQuery's datetime, and rightly writes it as a string.
    warnings.simplefilter("ignore", avro.errors.IgnoredLogicalType)
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else HERE
    write(folder / "orders.avro", (HERE / "orders.avsc").read_text(), orders())
    write(folder / "capture.avro", json.dumps(CAPTURE_SCHEMA), events())
    write_spark_table(folder / "growers")
    write_bigquery_export(folder / "export-000000000000.avro")

    january, february = date(2026, 1, 31), date(2026, 2, 28)
    write(
        folder / "stock" / "2026-01.avro",
        json.dumps(FIRST_STOCK_SCHEMA),
        [
            {"day": january, "sku": "ASSAM", "count": 140},
            {"day": january, "sku": "KETTLE", "count": 12},
        ],
    )
    write(
        folder / "stock" / "2026-02.avro",
        (HERE / "stock.avsc").read_text(),
        [
            {"day": february, "sku": "ASSAM", "quantity": 95, "warehouse": "Hamburg"},
            {"day": february, "sku": "ASSAM", "quantity": 60, "warehouse": "Trieste"},
            {"day": february, "sku": "KETTLE", "quantity": 9, "warehouse": "Hamburg"},
        ],
    )


if __name__ == "__main__":
    main()
