"""Where a plot's marks and names go, as shares of its area so that it fits any screen."""

from dataclasses import dataclass

from arena_ls.reports.view.overview.plot import Plot, PlotPoint
from arena_ls.text.phrases import distinct_short_names

_LONGEST_NAME = 22
# On a phone, where names take the largest share.
_LETTER_WIDTH = 0.021
_LINE_HEIGHT = 0.075
_GAP = 0.035


@dataclass(frozen=True)
class Label:
    point: PlotPoint
    text: str
    is_left: bool
    height: float
    """From the bottom. It is the point's own, unless another name or point is there."""

    @property
    def start(self) -> float:
        """The end that is nearest to the point."""
        return self.point.along + (-_GAP if self.is_left else _GAP)

    def covers(self, left: float, right: float, height: float) -> bool:
        start, end = self.span
        return start < right and left < end and abs(height - self.height) < _LINE_HEIGHT * 0.9

    @property
    def span(self) -> tuple[float, float]:
        width = _LETTER_WIDTH * len(self.text)
        left = self.start - width if self.is_left else self.start
        return left, left + width


def labels(plot: Plot) -> list[Label]:
    placed: list[Label] = []
    points = sorted(plot.points, key=lambda point: -point.rate)
    names = distinct_short_names([point.agent for point in points], _LONGEST_NAME)
    for point, text in zip(points, names, strict=True):
        shifts = sorted(range(len(points), -len(points) - 1, -1), key=abs)
        options = [
            Label(point, text, point.along > 0.5, height)
            for shift in shifts
            if 0 <= (height := point.rate + shift * _LINE_HEIGHT) <= 1
        ]
        # Going far to clear a point would leave no room for the names below.
        free = (label for label in options[:3] if _is_free(label, placed, plot))
        below = (label for label in options if _is_below(label, placed))
        placed.append(next(free, None) or next(below, options[0]))
    return placed


def _is_below(label: Label, placed: list[Label]) -> bool:
    """A name stays below those of better points, or it would be taken for theirs."""
    return not any(other.covers(*label.span, min(label.height, other.height)) for other in placed)


def _is_free(label: Label, placed: list[Label], plot: Plot) -> bool:
    others = (point for point in plot.points if point is not label.point)
    return _is_below(label, placed) and not any(
        label.covers(point.along - _GAP / 2, point.along + _GAP / 2, point.rate) for point in others
    )
