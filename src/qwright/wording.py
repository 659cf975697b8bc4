"""Numbers, counts and lists as they are written in messages and reports."""

from collections.abc import Iterable


def number_text(value: float | None) -> str:
    """Six significant digits, or all of a large number."""
    if value is None:
        return "unknown"
    return f"{value:,.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:z,.6g}"


def counted(count: int, noun: str) -> str:
    """A count with its noun: "1 test", "2,000 tests"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str], limit: int = 8) -> str:
    """Names as a phrase, "a, b and c", cut short where there are many."""
    shown = list(names)
    if len(shown) > limit:
        shown[limit - 1 :] = [f"{len(shown) - limit + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
