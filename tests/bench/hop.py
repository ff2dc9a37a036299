"""Times Avro Input in Apache Hop, into a Dummy, beside a transform that builds the same rows with
Avro Java's fast reader. CPU seconds are those of the whole warm JVM, Hop's own work included.
"Hop alone" passes one row on again and again, which no transform can beat.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
sys.path += map(str, [TESTS, TESTS / "avro", TESTS / "integration"])

import hop_host  # noqa: E402
from jobs import JOBS, RESULTS  # noqa: E402

CLASSES = RESULTS / "hop-classes"
WARM_UP_RUNS = 3


def measure(home, reader, job, repeats, n_runs):
    """The median of rows per CPU second, and the rows' checksum."""
    data = job.input(repeats)
    read = hop_host.avro_input(source=data, fields=list(job.selection or ()))
    (home / "job.hpl").write_text(hop_host.pipeline(read))
    # The heap that Hop's own scripts give it.
    command = hop_host.java_command("HopBench", options=["-Xmx2g"], classes=CLASSES)
    command += [reader, "job.hpl", data, job.schema_file(), str(WARM_UP_RUNS + n_runs)]
    done = subprocess.run(command, cwd=home, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.stderr[-4000:])
    *runs, checksum = map(str.split, done.stdout.splitlines())
    rates = [int(count) / float(seconds) for count, seconds in runs[WARM_UP_RUNS:]]
    return statistics.median(rates), checksum


def main():
    parser = argparse.ArgumentParser(prog="./dev bench hop", description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="the inputs' size (default: 1)")
    parser.add_argument("--runs", type=int, default=5, help="the timed runs (default: 5)")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        home = hop_host.install(Path(folder))
        hop_host.compile_java((TESTS / "bench" / "peers" / "hop").glob("*.java"), CLASSES)
        print("| Million rows per CPU second | Avro Input | Avro Java | Ratio | Hop alone |")
        print("|---|--:|--:|--:|--:|")
        for job in JOBS:
            if job.name in ("flat", "nested"):
                repeats = max(1, round(job.repeats * arguments.scale))
                (ours, rows), (theirs, their_rows), (floor, _) = (
                    measure(home, reader, job, repeats, arguments.runs)
                    for reader in ("rowmill", "peer", "floor")
                )
                if rows != their_rows:
                    sys.exit(f"{job.name}: the two transforms gave different rows")
                figures = (ours / 1e6, theirs / 1e6, ours / theirs, floor / 1e6)
                print(f"| {job.title} |", *(f"{each:.2f} |" for each in figures), flush=True)


if __name__ == "__main__":
    main()
