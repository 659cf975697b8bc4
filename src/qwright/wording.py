"""Numbers, counts and lists as they are written in messages and reports."""

from collections.abc import Iterable


def number_text(value: float | None) -> str:
    """Six significant digits, or all of a large number."""
    if value is None:
        return "unknown"
    return f"{value:,.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:z,.6g}"


def share_text(share: float, decimals: int = 1) -> str:
    """A percentage, with more decimals where fewer would make it read as all or as nothing."""
    while share not in (0, 1) and round(100 * share, decimals) in (0, 100) and decimals < 12:
        decimals += 1
    return f"{share:z.{decimals}%}"


def counted(count: int, noun: str) -> str:
    """A count with its noun: "1 test", "2,000 tests"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str], limit: int = 8) -> str:
    """Names as a phrase, "a, b and c", cut short where there are many."""
    shown = list(names)
    if len(shown) > limit:
        shown[limit - 1 :] = [f"{len(shown) - limit + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
