"""Repair of slips of the finger, kept too timid to turn one everyday word into another."""

from collections.abc import Collection
from dataclasses import replace

from rapidfuzz.distance import OSA

from qwright.suites.grammar.tokens import Token


def with_repairs(token: Token, known: Collection[str], targets: Collection[str]) -> Token:
    """The token, with the targets that it may be a slip for where it is no known word."""
    if token.word in known or not token.word.isalpha():
        return token
    return replace(token, repairs=tuple(sorted(w for w in targets if _is_slip(token.word, w))))


def _is_slip(typed: str, word: str) -> bool:
    # A changed first letter is how newest becomes fewest, slowest lowest, and date rate.
    if typed[0] != word[0] or OSA.distance(typed, word, score_cutoff=1) != 1:
        return False
    if len(typed) < len(word):
        return len(word) >= 5
    if len(typed) > len(word):
        return len(word) >= 7 or (len(word) >= 4 and set(typed) == set(word))
    return sorted(typed) == sorted(word) or len(word) >= 8
