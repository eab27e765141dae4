"""The chart: a line for each workload, with each server's rate marked on a logarithmic scale."""

import html
import math
from collections.abc import Iterator

from bench.programs import NO_WORK, STATOR
from bench.report.verdicts import amount, best_peer, figures_of
from bench.results import Results
from bench.workloads.rows import Row

WIDTH, LEFT, RIGHT, TOP, LINE = 960, 330, 840, 76, 22
POWERS = range(-1, 7)  # From 0.1 to 1,000,000 requests a second.
INK, FAINT = "#1f2328", "#e4e7eb"

# Shapes differ as well as colours, for readers who cannot tell the colours apart.
MARKS = {
    STATOR: '<circle r="6" fill="#0072b2"/>',
    NO_WORK: '<path d="M0-8V8" stroke="#57606a" stroke-width="2.5"/>',
    "Dynoxide": '<rect x="-4.5" y="-4.5" width="9" height="9" fill="#d55e00"/>',
    "dynalite": '<path d="M0-6 6 5H-6Z" fill="#009e73"/>',
    "moto": '<path d="M0-6 6 0 0 6-6 0Z" fill="#cc79a7"/>',
}


def _x(rate: float) -> float:
    return LEFT + (RIGHT - LEFT) * (math.log10(rate) - POWERS[0]) / (len(POWERS) - 1)


def _text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y + 4:.0f}" text-anchor="{anchor}">{html.escape(words)}</text>'


def _mark(server: str, x: float, y: float) -> str:
    return f'<g transform="translate({x:.1f} {y:.0f})">{MARKS[server]}</g>'


def _frame(servers: list[str], bottom: int) -> Iterator[str]:
    for place, server in enumerate(servers):
        yield _mark(server, LEFT + place * 105, 22)
        yield _text(LEFT + place * 105 + 12, 22, server)
    yield _text(LEFT - 16, TOP - 24, "Requests a second", "end")
    yield _text(WIDTH - 12, TOP - 40, "Times the", "end")
    yield _text(WIDTH - 12, TOP - 24, "best peer", "end")
    for power in POWERS:
        x = _x(10**power)
        yield f'<path d="M{x:.0f} {TOP - 12}V{bottom}" stroke="{FAINT}"/>'
        yield _text(x, TOP - 24, f"{10**power:,}", "middle")


def _line(row: Row, y: int, servers: list[str], results: Results) -> Iterator[str]:
    yield f'<path d="M{LEFT} {y}H{RIGHT}" stroke="{FAINT}"/>'
    yield _text(LEFT - 16, y, row.title, "end")
    figures = figures_of(row, results)
    for server in reversed(servers):
        if (figure := figures.get(server)) and figure.value:
            yield _mark(server, _x(figure.value), y)
    if peer := best_peer(row, results):
        yield _text(WIDTH - 12, y, amount(peer[1]), "end")


def chart(rows: list[Row], servers: list[str], results: Results) -> str:
    """An SVG document."""
    height = TOP + len(rows) * LINE
    parts = [
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
            f'viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="12" fill="{INK}">'
        ),
        '<rect width="100%" height="100%" fill="white"/>',
        *_frame(servers, height - LINE // 2),
    ]
    for place, row in enumerate(rows):
        parts += _line(row, TOP + place * LINE, servers, results)
    return "\n".join([*parts, "</svg>", ""])
