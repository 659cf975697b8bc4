"""Narrowing rules that cannot all hold down to those in conflict."""

import math
from collections.abc import Callable
from typing import TypeVar

Rule = TypeVar("Rule")


def minimal_conflict(rules: list[Rule], infeasible: Callable[[list[Rule]], bool]) -> list[Rule]:
    """Drop runs of rules that the conflict survives, halving the runs down to single rules."""
    size = len(rules)
    while size > 1:
        size, start = math.ceil(size / 2), 0
        while start < len(rules):
            rest = rules[:start] + rules[start + size :]
            if infeasible(rest):
                rules = rest
            else:
                start += size
    return rules
