"""The report's plots, as inline SVG."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from morph.schemas.evaluation import Band, Evaluation, Measures

WIDTH, HEIGHT = 480, 400
LEFT, RIGHT, TOP, BOTTOM = 56, 464, 36, 352


class Point(NamedTuple):
    x: float
    y: float
    radius: float
    note: str


class Series(NamedTuple):
    name: str  # also its CSS class
    points: Sequence[Point]
    marked: Point | None = None


class Axis(NamedTuple):
    title: str
    low: float
    high: float
    step: float

    def ticks(self) -> list[float]:
        return [
            self.low + i * self.step for i in range(round((self.high - self.low) / self.step) + 1)
        ]

    def place(self, value: float, start: int, end: int) -> float:
        return round(start + (value - self.low) / (self.high - self.low) * (end - start), 1)


def _percent_axis(title: str, values: Sequence[float]) -> Axis:
    least, most = min(values, default=0), max(values, default=100)
    step = next(step for step in (1, 2, 5, 10, 20) if most - least <= 6 * step)
    high = max(step, math.ceil(most / step) * step)
    return Axis(title, min(high - step, least // step * step), high, step)


def _plot(title: str, x: Axis, y: Axis, series: Sequence[Series], diagonal: bool = False) -> str:
    def at(point: Point) -> tuple[float, float]:
        return x.place(point.x, LEFT, RIGHT), y.place(point.y, BOTTOM, TOP)

    def dot(point: Point, style: str) -> str:
        left, top = at(point)
        circle = f'<circle class="{style}" cx="{left}" cy="{top}" r="{point.radius:.1f}">'
        return f"{circle}<title>{point.note}</title></circle>"

    parts = [f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{title}">']
    for tick in x.ticks():
        left = x.place(tick, LEFT, RIGHT)
        parts.append(f'<path class="grid" d="M{left} {TOP}V{BOTTOM}"/>')
        parts.append(f'<text x="{left}" y="{BOTTOM + 18}" text-anchor="middle">{tick:g}</text>')
    for tick in y.ticks():
        top = y.place(tick, BOTTOM, TOP)
        parts.append(f'<path class="grid" d="M{LEFT} {top}H{RIGHT}"/>')
        parts.append(f'<text x="{LEFT - 8}" y="{top + 4}" text-anchor="end">{tick:g}</text>')
    parts.append(
        f'<text x="{(LEFT + RIGHT) / 2}" y="{HEIGHT - 8}" text-anchor="middle">{x.title}</text>'
        f'<text transform="translate(14 {(TOP + BOTTOM) / 2}) rotate(-90)" text-anchor="middle">'
        f"{y.title}</text>"
    )
    if diagonal:
        parts.append(f'<path class="ideal" d="M{LEFT} {BOTTOM}L{RIGHT} {TOP}"/>')
    for index, (name, points, marked) in enumerate(line for line in series if line.points):
        corners = " ".join("{},{}".format(*at(point)) for point in points)
        key = LEFT + 130 * index
        parts.append(f'<g class="{name}"><polyline points="{corners}"/>')
        parts += [dot(point, "dot") for point in points]
        parts.append(dot(marked, "ring") if marked else "")
        parts.append(f'<circle class="dot" cx="{key + 5}" cy="14" r="5"/></g>')
        parts.append(f'<text x="{key + 16}" y="18">{name} words</text>')
    return "".join(parts) + "</svg>"


def _trade_off(scores: dict[str, float | None], radius: float, note: str) -> Point | None:
    recall, precision = scores["recall"], scores["precision"]
    if recall is None or precision is None:
        return None
    return Point(recall, precision, radius, f"{note}: P {precision:.1f}, R {recall:.1f}")


def _groups(evaluation: Evaluation) -> dict[str, Measures]:
    """If no word is seen, one line would hide the other."""
    unseen = {"unseen": evaluation["unseen"]}
    return {"all": evaluation["all"]} | unseen if evaluation["seen"]["words"] else unseen


def precision_recall(evaluation: Evaluation) -> str:
    series = []
    for name, chosen in _groups(evaluation).items():
        points = [
            _trade_off(step["both"], 2.5, f"threshold {step['threshold']:g}")
            for step in evaluation["sweep"][name]
        ]
        marked = _trade_off(chosen["both"], 7, "as evaluated")
        series.append(Series(name, [point for point in points if point], marked))
    shown = [point for line in series for point in (*line.points, line.marked) if point]
    recall = _percent_axis("recall, %", [point.x for point in shown])
    precision = _percent_axis("precision, %", [point.y for point in shown])
    return _plot("Precision against recall", recall, precision, series)


def calibration(evaluation: Evaluation) -> str:
    bands = {name: evaluation["calibration"][name] for name in _groups(evaluation)}
    return _reliability("Calibration", "score", bands)


def confidence(bands: Sequence[Band]) -> str:
    return _reliability("Confidence in context", "confidence", {"all": bands})


def _reliability(title: str, measure: str, groups: Mapping[str, Sequence[Band]]) -> str:
    series = []
    for name, bands in groups.items():
        points = []
        for band in bands:
            score, share, size = band["mean_score"], band["share_right"], band["analyses"]
            if score is not None and share is not None:
                note = f"{size:,} analyses: mean {measure} {score:.2f}, right {share:.2f}"
                points.append(Point(score, share, 1.5 + math.log10(size), note))
        series.append(Series(name, points))
    axes = Axis(f"mean {measure}", 0, 1, 0.2), Axis("share that is right", 0, 1, 0.2)
    return _plot(title, *axes, series, diagonal=True)
