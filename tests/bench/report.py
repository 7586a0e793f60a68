"""Turns figures into Markdown tables and an SVG chart."""

import html
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

NOTHING = "–"


def number(value: float) -> str:
    """Three significant digits."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:g}"


def times(ratio: float) -> str:
    return f"{ratio:.2f}×" if ratio < 2 else f"{ratio:.1f}×" if ratio < 10 else f"{ratio:,.0f}×"


def duration(seconds: float) -> str:
    unit, scale = next(((unit, scale) for unit, scale in (("s", 1), ("ms", 1e3), ("µs", 1e6)) if seconds * scale >= 1),
                       ("ns", 1e9))
    return f"{number(seconds * scale)} {unit}"


@dataclass
class Report:
    """What one section found."""

    blocks: list[str] = field(default_factory=list)
    targets: list[tuple[str, str, str, str]] = field(default_factory=list)
    bars: dict[str, dict[str, float]] = field(default_factory=dict)  # Turns a second, by story and then by runtime.
    all_met: bool = True

    def check(self, met: bool) -> bool:
        self.all_met &= met
        return met

    def verdict(self, met: bool) -> str:
        return "yes" if self.check(met) else "**no**"

    def table(self, head: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        self.blocks.append(markdown(head, rows, "--:"))

    def target(self, measure: str, figure: str, aim: str, met: bool) -> None:
        self.targets.append((measure, figure, aim, self.verdict(met)))

    def at_least(self, measure: str, ratio: float, least: float) -> None:
        self.target(measure, times(ratio), f"{least:g}× or more", ratio >= least)

    def at_most(self, measure: str, ratio: float, most: float) -> None:
        self.target(measure, times(ratio), f"{most:g}× or less", ratio <= most)

    def text(self) -> str:
        targets = [markdown(("Measure", "Figure", "Target", "Met"), self.targets, "---")] if self.targets else []
        return "\n\n".join(self.blocks + targets)


def markdown(head: Sequence[str], rows: Iterable[Sequence[str]], alignment: str) -> str:
    rule = "|".join(["", "---", *[alignment] * (len(head) - 1), ""])
    first, *rest = (f"| {' | '.join(cells)} |" for cells in (head, *rows))
    return "\n".join([first, rule, *rest])


def chart(stories: dict[str, dict[str, float]]) -> str:
    """One group of bars a story, each on a linear scale that its fastest runtime fills."""
    left, span, row = 150, 480, 20
    shapes = ['<text x="16" y="26" font-size="15" font-weight="bold">Turns a second (longer is faster)</text>']
    y = 36
    for story, rates in stories.items():
        y += row
        shapes.append(f'<text x="16" y="{y}" font-weight="bold">{html.escape(story)}</text>')
        for runtime, rate in sorted(rates.items(), key=lambda item: -item[1]):
            y += row
            width = math.ceil(span * rate / max(rates.values()))
            colour = "#1f6feb" if runtime.startswith("Troupe") else "#9aa4af"
            shapes += [f'<text x="{left - 8}" y="{y}" text-anchor="end">{html.escape(runtime)}</text>',
                       f'<rect x="{left}" y="{y - 12}" width="{width}" height="15" fill="{colour}"/>',
                       f'<text x="{left + width + 6}" y="{y}">{number(rate)}</text>']
        y += row // 2
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{y + 6}" font-family="sans-serif" '
                      'font-size="13" fill="#1f2328">', '<rect width="100%" height="100%" fill="#fff"/>', *shapes,
                      "</svg>\n"])
