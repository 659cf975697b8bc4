"""Boolean formulas in conjunctive normal form."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, takewhile
from typing import Self

from pydantic import Field, model_validator

from qwright.model.document import StoredProblem
from qwright.model.parts import ModelError

# A literal is a variable's name, or "~name" for its negation.
Clause = list[str]

# Far more of either than any circuit could hold.
MAX_VARIABLES = MAX_CLAUSES = 100_000


class Cnf(StoredProblem, frozen=True):
    """Every clause must have a true literal: "a" is true when a is 1, and "~a" when it is 0."""

    variables: list[str] = Field(min_length=1)
    clauses: list[Clause]

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        known = set(self.variables)
        if len(known) != len(self.variables) or any(name.startswith("~") for name in known):
            raise ModelError('Variables need different names, none beginning with "~".')
        for clause in self.clauses:
            for literal in clause:
                if literal.removeprefix("~") not in known:
                    raise ModelError(f"The literal {literal!r:.60} names no variable.")
        return self

    @property
    def oracle_qubits(self) -> int:
        """One for each variable, and enough more to count the broken clauses."""
        return len(self.variables) + max(len(self.clauses), 1).bit_length()

    def broken_clauses(self, assignment: Mapping[str, int]) -> list[Clause]:
        """The clauses that have no true literal."""
        true = {name if assignment[name] else f"~{name}" for name in self.variables}
        return [clause for clause in self.clauses if true.isdisjoint(clause)]

    @classmethod
    def from_dimacs(cls, text: str) -> Self:
        """Read the text of a DIMACS file; its variables are named x1, x2 and so on."""
        # The files of the SATLIB collection end with a line "%" and a stray 0.
        lines = takewhile(lambda line: line != "%", map(str.strip, text.splitlines()))
        words = " ".join(line for line in lines if not line.startswith("c")).split()
        if words[:2] != ["p", "cnf"] or len(words) < 4:
            raise ModelError('DIMACS text must begin with "p cnf VARIABLES CLAUSES".')
        try:
            size, count, *numbers = map(int, words[2:])
        except ValueError as error:
            raise ModelError(f"DIMACS text holds only whole numbers: {error}.") from None
        if not 0 < size <= MAX_VARIABLES:
            raise ModelError(f"A formula has 1 to {MAX_VARIABLES:,} variables, not {size}.")
        clauses: list[Clause] = [[]]
        for number in numbers:
            if number:
                clauses[-1].append(f"x{number}" if number > 0 else f"~x{-number}")
            else:
                clauses.append([])
        if not clauses[-1]:
            clauses.pop()
        if len(clauses) != count:
            raise ModelError(f"The DIMACS header promises {count} clauses; {len(clauses)} follow.")
        return cls(variables=[f"x{number + 1}" for number in range(size)], clauses=clauses)


def negated(literal: str) -> str:
    """The opposite literal."""
    return literal[1:] if literal.startswith("~") else f"~{literal}"


def at_least(count: int, literals: Iterable[str]) -> list[Clause]:
    """Clauses that hold when at least `count` of the literals are true."""
    literals = list(literals)
    size = max(len(literals) - count + 1, 0)
    if math.comb(len(literals), size) > MAX_CLAUSES:
        raise ModelError(f"Counting {len(literals)} literals takes over {MAX_CLAUSES:,} clauses.")
    return [list(group) for group in combinations(literals, size)]


def at_most(count: int, literals: Sequence[str]) -> list[Clause]:
    """Clauses that hold when at most `count` of the literals are true."""
    return at_least(len(literals) - count, map(negated, literals))


def exactly(count: int, literals: Sequence[str]) -> list[Clause]:
    """Clauses that hold when exactly `count` of the literals are true."""
    return at_least(count, literals) + at_most(count, literals)
