"""The two ways from Avro to Avro, and the files of the corpus."""

import csv

from support import TOP, rowmill, step, transformation

CORPUS = TOP.parent / "shared" / "corpus"


def valid_files():
    if not CORPUS.exists():
        return []
    with (CORPUS / "index.tsv").open(newline="") as index:
        return [r["file"] for r in csv.DictReader(index, delimiter="\t") if r["kind"] == "valid"]


def copy_whole(source, output, *words, **options):
    rowmill("read", source, *words, "-o", output, **options)
    return output


def run_columns(source, output, read=None, between=(), status=0, **settings):
    """Avro Input with the settings `read`, the steps `between`, and Avro Output."""
    steps = [
        step("Read", "avro-input", source=[source], **(read or {})),
        *between,
        step("Write", "avro-output", file=output, **settings),
    ]
    flow = transformation(output.with_suffix(".json"), *steps, rowmill=2)
    return rowmill("run", flow, status=status)


def copy_through_columns(source, output, **settings):
    run_columns(source, output, **settings)
    return output
