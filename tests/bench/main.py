"""Times Rowmill beside other Avro readers, and checks that all of them see the same rows.

With no option: the three main workloads beside avro-c, which needs Debian's packages alone. The
other peers need pip, cargo, or Maven and a JDK; they are built once, in the user's cache folder.
"""

import argparse
import os
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "avro"))

import growth  # noqa: E402
import report  # noqa: E402
from jobs import JOBS, RESULTS, Job  # noqa: E402
from readers import READERS, ROWMILL, Failure, Peer  # noqa: E402

QUICK_JOBS = ["flat", "wide", "nested"]
QUICK_PEERS = ["avro-c"]
N_CORES = len(os.sched_getaffinity(0))


@dataclass
class Cell:
    """One reader's runs of one job, with so many threads."""

    job: Job
    reader: Peer
    n_threads: int
    repeats: int
    times: list = field(default_factory=list)
    peak_bytes: int = 0
    # The seconds of one run with its start-up, which is what another run would cost.
    cost: float = 0
    # Why there is no time: a word for the table, and a sentence.
    verdict: str = ""
    reason: str = ""

    @property
    def seconds(self):
        return statistics.median(self.times)

    @property
    def repeats_read(self):
        return max(1, self.repeats // 10) if self.reader.is_sampled else self.repeats

    def rule_out(self, verdict, reason):
        self.verdict, self.reason = verdict, str(reason)
        self.times.clear()

    def expected(self):
        return self.job.expected(self.reader.expands(self.job))

    def check(self):
        """Compares one pool's rows with those that the generator wrote."""
        try:
            run = self.reader.run(self.job, 1, self.n_threads, check=True)
        except (Failure, ValueError, ArithmeticError) as error:
            self.rule_out("failed", error)
            return
        count, total = self.expected()
        if run.count != count:
            self.rule_out("wrong", f"{run.count} rows instead of {count}")
        elif run.checksum not in (total, None):
            self.rule_out("wrong", "other values than were written")

    def run(self):
        start = time.monotonic()
        try:
            run = self.reader.run(self.job, self.repeats_read, self.n_threads)
        except Failure as error:
            self.rule_out("failed", error)
            return
        self.cost = time.monotonic() - start
        count = self.expected()[0] * self.repeats_read
        if run.count not in (count, None):
            self.rule_out("wrong", f"{run.count} rows instead of {count}")
            return
        self.times.append(run.seconds * self.repeats / self.repeats_read)
        self.peak_bytes = max(self.peak_bytes, run.peak_bytes)


def say(text):
    print(text, file=sys.stderr, flush=True)


def plan(jobs, readers, scale):
    cells = []
    for job in jobs:
        repeats = max(1, round(job.repeats * scale))
        for reader in readers:
            wants_two = reader is ROWMILL or (reader.has_threads and job.compares_threads)
            for n_threads in (1, 2) if wants_two and N_CORES > 1 else (1,):
                cell = Cell(job, reader, n_threads, repeats)
                if job.task not in reader.tasks:
                    cell.rule_out("–", "")
                elif job.name in reader.cannot:
                    cell.rule_out("cannot", reader.cannot[job.name])
                cells.append(cell)
    return cells


def able(cells):
    return [cell for cell in cells if not cell.verdict]


def set_up(cells):
    """Installs the readers and writes the inputs."""
    for reader in dict.fromkeys(cell.reader for cell in able(cells)):
        try:
            reader.set_up({cell.job.task for cell in cells})
        except Failure as error:
            for cell in able(cells):
                if cell.reader is reader:
                    cell.rule_out("not installed", error)
    say(f"Preparing the inputs in {RESULTS}")
    for cell in able(cells):
        cell.job.input(1)
        cell.job.input(cell.repeats_read)
        cell.job.schema_file()
        cell.expected()
    os.sync()


def check(cells):
    """Checks each reader once for each job, with the most threads that it is timed with."""
    say("Checking each reader's rows")
    checked = {(cell.job, cell.reader): cell for cell in able(cells)}
    with ThreadPoolExecutor(N_CORES) as pool:
        list(pool.map(Cell.check, checked.values()))
    for cell in able(cells):
        if (other := checked[cell.job, cell.reader]).verdict:
            cell.rule_out(other.verdict, other.reason)


def time_job(cells, n_rounds, budget_seconds):
    """Interleaves one job's runs. All run once. Rowmill, the floor and the fastest peer run in
    every round; the others run again, the quickest first, while the budget lasts."""
    deadline = time.monotonic() + budget_seconds
    for cell in able(cells):
        cell.run()
    rivals = [cell for cell in able(cells) if cell.reader.is_rival]
    one_thread = [cell for cell in rivals if cell.n_threads == 1]
    fastest = min(one_thread, key=lambda cell: cell.seconds, default=None)
    for rounds_left in range(n_rounds - 1, 0, -1):
        always = [cell for cell in able(cells) if not cell.reader.is_rival]
        if fastest and not fastest.verdict and len(fastest.times) < 3:
            always.append(fastest)
        spare = (deadline - time.monotonic()) / rounds_left - sum(cell.cost for cell in always)
        for cell in sorted(able(cells), key=lambda cell: cell.cost):
            if cell in always:
                cell.run()
            elif cell.cost <= spare:
                spare -= cell.cost
                cell.run()


def peak_at_ten_times(cell):
    """Rowmill's cell for an input ten times the size, which is not kept."""
    large = Cell(cell.job, cell.reader, cell.n_threads, cell.repeats * 10)
    path = large.job.input(large.repeats)
    large.run()
    path.unlink()
    return large


def names_of(choices):
    def parse(text):
        for name in text.split(","):
            if name and name not in choices:
                raise argparse.ArgumentTypeError(f"no {name}; there are {', '.join(choices)}")
        return text.split(",")

    return parse


def parse_arguments():
    jobs, peers = [job.name for job in JOBS], [reader.name for reader in READERS[1:]]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("--all", action="store_true", help="every job and every peer, in about fifteen minutes")
    add("--jobs", type=names_of(jobs), metavar="A,B", help=f"some of: {', '.join(jobs)}")
    add("--peers", type=names_of(peers), metavar="A,B", help=f"some of: {', '.join(peers)}")
    add("--growth", action="store_true", help="also how time grows with the size of some jobs")
    add("--scale", type=float, default=1, help="the size of the inputs (default: 1)")
    add("--runs", type=int, default=5, help="the most runs of a reader on a job (default: 5)")
    add(
        "--budget",
        type=float,
        default=20,
        metavar="SECONDS",
        help="the time for one job, beyond which slow peers get no further runs (default: 20)",
    )
    add("--chart", type=Path, default=RESULTS / "chart.svg", metavar="FILE", help="the SVG chart")
    arguments = parser.parse_args()
    arguments.jobs = arguments.jobs or (jobs if arguments.all else QUICK_JOBS)
    arguments.peers = arguments.peers or (peers if arguments.all else QUICK_PEERS)
    return arguments


def main():
    arguments = parse_arguments()
    jobs = [job for job in JOBS if job.name in arguments.jobs]
    readers = [each for each in READERS if each is ROWMILL or each.name in arguments.peers]
    cells = plan(jobs, readers, arguments.scale)
    set_up(cells)
    check(cells)
    for job in jobs:
        say(f"Timing {job.name}")
        time_job([cell for cell in cells if cell.job is job], arguments.runs, arguments.budget)
    ours = [cell for cell in cells if cell.reader is ROWMILL]
    flat = [cell for cell in able(ours) if cell.job.name == "flat"]
    large = peak_at_ten_times(flat[-1]) if flat else None

    text = report.markdown(cells, large, growth.rows() if arguments.growth or arguments.all else [])
    print(text)
    (RESULTS / "results.md").write_text(text)
    arguments.chart.write_text(report.chart(cells))
    say(f"Wrote {RESULTS / 'results.md'} and {arguments.chart}")
    return 1 if any(cell.verdict for cell in [*ours, large] if cell) else 0


if __name__ == "__main__":
    sys.exit(main())
