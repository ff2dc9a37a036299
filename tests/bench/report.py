"""The results as Markdown tables and as an SVG chart."""

import platform
import re
from html import escape
from pathlib import Path

from readers import FLOOR, PORTABLE, ROWMILL


def unique(items):
    return list(dict.fromkeys(items))


def table(head, rows):
    rule = ["---", *["---:"] * (len(head) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, rule, *rows])


def count_text(count):
    return f"{count / 1e6:g}M" if count >= 1e6 else f"{count / 1e3:g}k"


def job_text(cell):
    return f"{cell.job.title} ({count_text(cell.job.workload.n_distinct * cell.repeats)})"


def seconds_text(cell):
    if cell is None or cell.verdict:
        return cell.verdict if cell else "–"
    mark = "†" if cell.repeats_read != cell.repeats else ""
    return f"{cell.seconds:.{3 if cell.seconds < 1 else 2}f}{mark}"


def memory_text(cell):
    return cell.verdict or f"{cell.peak_bytes / 1e6:.0f}"


def ratio_text(slow, fast):
    has_times = slow and fast and slow.times and fast.times
    return f"{slow.seconds / fast.seconds:.1f}×" if has_times else "–"


def fastest_peer(cells):
    peers = [cell for cell in cells if cell.times and cell.reader.is_rival]
    return min(peers, key=lambda cell: cell.seconds, default=None)


def by_job(cells, n_threads):
    """For each job, its cells in the readers' order: Rowmill's comes first."""
    cells = [cell for cell in cells if cell.n_threads == n_threads]
    return [[cell for cell in cells if cell.job is job] for job in unique(c.job for c in cells)]


def summary_row(row, two_threads):
    ours, peer = row[0], fastest_peer(row)
    found = {cell.reader: cell for cell in row}
    return [
        job_text(ours),
        seconds_text(ours),
        f"{peer.reader.title} {seconds_text(peer)}" if peer else "–",
        f"**{ratio_text(peer, ours)}**" if peer else "–",
        ratio_text(peer, found.get(PORTABLE)),
        seconds_text(found.get(FLOOR)),
        ratio_text(ours, two_threads.get(ours.job)),
        memory_text(ours),
    ]


def summary_table(cells):
    two_threads = {row[0].job: row[0] for row in by_job(cells, 2)}
    head = ["Job (records)", "Rowmill, s", "Fastest peer, s", "Lead", "Lead without AVX2"]
    head += ["Floor, s", "Gain on two cores", "Peak MB"]
    return table(head, [summary_row(row, two_threads) for row in by_job(cells, 1)])


def speed_table(cells, n_threads):
    readers = unique(cell.reader for cell in cells if cell.n_threads == n_threads)
    alone = {row[0].job: row[0] for row in by_job(cells, 1)}
    rows = []
    for row in by_job(cells, n_threads):
        ours, found = row[0], {cell.reader.name: cell for cell in row}
        base = found.get("avro-c") if n_threads == 1 else alone[ours.job]
        times = [seconds_text(found.get(reader.name)) for reader in readers]
        leads = [ratio_text(fastest_peer(row), ours), ratio_text(base, ours)]
        rows.append([job_text(ours), f"**{times[0]}**", *times[1:], *leads])
    last = "lead over avro-c" if n_threads == 1 else "gain over one thread"
    return table(
        ["Job (records)", *(r.title for r in readers), "lead over the fastest", last], rows
    )


def memory_table(cells):
    rows = by_job(cells, 1)
    head = ["Job (records)", *(cell.reader.title for cell in rows[0])]
    return table(head, [[job_text(row[0]), *map(memory_text, row)] for row in rows])


def notes(cells):
    found = {}
    for cell in cells:
        if cell.reason:
            found.setdefault((cell.reader.title, cell.verdict, cell.reason), []).append(
                cell.job.name
            )
    lines = [
        f"- {title} on {', '.join(unique(jobs))}: {verdict}: `{reason[:200]}`"
        for (title, verdict, reason), jobs in found.items()
    ]
    if any(cell.times and cell.repeats_read != cell.repeats for cell in cells):
        lines.append("- † Timed on a tenth of the input, and scaled up.")
    if any(cell.verdict == "–" for cell in cells):
        lines.append("- A dash: the reader does not offer the job, or is not set up for it here.")
    return "\n".join(lines)


def method(cells):
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    lines = [f"Processor: {model[1] if model else platform.machine()}.\n"]
    for reader in unique(cell.reader for cell in cells if cell.times):
        counts = sorted(len(cell.times) for cell in cells if cell.reader is reader and cell.times)
        runs = " to ".join(map(str, unique([counts[0], counts[-1]])))
        lines.append(f"- {reader.title} ({reader.version}), runs per job: {runs}")
    return "\n".join(lines)


def growth_table(rows):
    head = ["Job", "size", "seconds", "at ten times the size", "ratio"]
    return table(
        head,
        [
            [title, f"{size:,}", f"{small:.3f}", f"{large:.3f}", f"{large / small:.1f}×"]
            for title, size, small, large in rows
        ],
    )


def markdown(cells, large, growth):
    """`large` is Rowmill's cell for an input of ten times the size, or None."""
    parts = ["In short:", summary_table(cells)]
    parts += ["Seconds on one core, as medians:", speed_table(cells, 1)]
    if by_job(cells, 2):
        parts += ["Seconds on two cores:", speed_table(cells, 2)]
    parts += ["Peak memory of the process in MB, on one core:", memory_table(cells)]
    if large:
        parts.append(
            f"Rowmill's peak in MB on {job_text(large)}, with `--threads {large.n_threads}`:"
            f" {memory_text(large)}."
        )
    if growth:
        parts += ["Growth, on one core:", growth_table(growth)]
    parts += [notes([*cells, large] if large else cells), method(cells)]
    return "\n\n".join(filter(None, parts)) + "\n"


PANEL_WIDTH, LABEL_WIDTH, BAR_WIDTH, LINE_HEIGHT, PANELS_ACROSS = 290, 84, 150, 16, 3


def panel(row):
    """One job's bars, the fastest first, from the origin."""
    row = sorted(row, key=lambda cell: cell.seconds)
    parts = [f'<text y="12" font-weight="bold">{escape(row[0].job.title)}</text>']
    for line, cell in enumerate(row):
        top = 20 + line * LINE_HEIGHT
        width = max(1, BAR_WIDTH * row[0].seconds / cell.seconds)
        speed = cell.job.workload.n_distinct * cell.repeats / cell.seconds / 1e6
        colour = "#1c71d8" if cell.reader is ROWMILL else "#b0afab"
        parts += [
            f'<text x="{LABEL_WIDTH - 6}" y="{top + 10}" text-anchor="end">'
            f"{escape(cell.reader.title)}</text>",
            f'<rect x="{LABEL_WIDTH}" y="{top}" width="{width:.1f}" height="12" fill="{colour}"/>',
            f'<text x="{LABEL_WIDTH + width + 4:.1f}" y="{top + 10}">'
            f"{speed:.{1 if speed >= 1 else 2}f}</text>",
        ]
    return "".join(parts)


def chart(cells):
    """A panel for each job that has something to compare."""
    shown = [c for c in cells if c.times and (c.reader is ROWMILL or c.reader.is_rival)]
    rows = by_job(shown, 1)
    rows = [row for row in rows if len(row) > 1]
    title = "Million records a second on one core (longer is faster)"
    parts, top = [], 44
    for first in range(0, len(rows), PANELS_ACROSS):
        band = rows[first : first + PANELS_ACROSS]
        for column, row in enumerate(band):
            left = 16 + column * PANEL_WIDTH
            parts.append(f'<g transform="translate({left} {top})">{panel(row)}</g>')
        top += 36 + LINE_HEIGHT * max(map(len, band))
    width = 16 + PANELS_ACROSS * PANEL_WIDTH
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{top}" role="img"'
            f' viewBox="0 0 {width} {top}" font-family="sans-serif" font-size="12" fill="#241f31">',
            f"<title>{title}</title>",
            f'<rect width="{width}" height="{top}" fill="white"/>',
            f'<text x="16" y="26" font-size="15" font-weight="bold">{title}</text>',
            *parts,
            "</svg>\n",
        ]
    )
