"""The one kind of chart. Places are percentages, so its text keeps its size at any width."""

import math
from dataclasses import dataclass, field

Point = tuple[float, float]


@dataclass
class Axis:
    """Maps values to percentages of its length, with round ticks."""

    title: str
    low: float
    high: float
    whole: bool = False
    # Where given, the scale is logarithmic above this value.
    linear_below: float | None = None

    def at(self, value: float) -> float:
        low, high, value = map(self._scaled, (self.low, self.high, value))
        return round(100 * (value - low) / (high - low), 2)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        if self.linear_below:
            powers = range(round(math.log10(self.linear_below)), int(math.log10(self.high)) + 1)
            return [(self.at(value), f"{value:g}") for value in (0, *(10.0**p for p in powers))]
        rough = (self.high - self.low) / 5
        power = 10.0 ** math.floor(math.log10(rough))
        step = max(min(m * power for m in (1, 2, 5, 10) if m * power >= rough), self.whole)
        steps = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        largest = max(abs(self.low), abs(self.high))
        scale, suffix = (1e9, "G") if largest >= 1e10 else (1e6, "M") if largest >= 1e6 else (1, "")
        return [(self.at(n * step), f"{n * step / scale:,.8g}{suffix if n else ''}") for n in steps]

    def _scaled(self, value: float) -> float:
        return math.asinh(2 * value / self.linear_below) if self.linear_below else value


@dataclass
class Dot:
    """`style` is a class in page.css; `tip` shows on pointing, and `label` always."""

    x: float
    y: float
    style: str
    tip: str
    label: str = ""


@dataclass
class Chart:
    """Lines and dots, in the axes' values. With `rows`, y counts those rows from the top."""

    title: str
    caption: str
    x: Axis
    y: Axis
    lines: list[tuple[list[Point], str]] = field(default_factory=list)
    dots: list[Dot] = field(default_factory=list)
    level: tuple[float, str] | None = None
    rows: list[str] = field(default_factory=list)
    # Each style's meaning.
    legend: dict[str, str] = field(default_factory=dict)
    pixels_high: int = 230
