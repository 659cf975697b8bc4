"""Any dimod sampler, which is how an annealer is reached."""

from collections.abc import Iterator, Sequence
from typing import Any

import dimod
import numpy as np

from qwright.errors import InputError, QwrightError
from qwright.solver.ising import Ising
from qwright.solver.samplers.base import Counts, Sampler, counts_of


class DimodSampler(Sampler):
    """It counts as classical unless it, or a sampler that it wraps, says that it is a QPU."""

    def __init__(self, sampler: Any, seed: int = 0) -> None:
        super().__init__(seed)
        if not isinstance(sampler, dimod.Sampler):
            raise InputError(f"sampler= takes a name or a dimod.Sampler, not {sampler!r:.80}.")
        if isinstance(sampler, dimod.Structured):
            raise InputError("A block may couple any qubits: wrap the sampler in an embedding.")
        self._sampler = sampler
        categories = _categories(sampler)
        self.classical, self.paid = categories != {"qpu"}, bool(categories & {"qpu", "hybrid"})

    def draw(self, costs: Sequence[Ising], shots: int) -> Iterator[Counts]:
        # A remote sampler answers with a future, so all are asked before any is read.
        answers = [self._ask(cost, shots) for cost in costs]
        for cost, found in zip(costs, answers, strict=True):
            if not len(found):
                raise QwrightError(f"{type(self._sampler).__name__} returned no sample.")
            lowest = found.truncate(shots, sorted_by="energy")
            columns = [lowest.variables.index(qubit) for qubit in range(cost.num_qubits)]
            spins = np.repeat(lowest.record.sample, lowest.record.num_occurrences, axis=0)
            yield counts_of(spins[:shots, columns] < 0)

    def _ask(self, cost: Ising, shots: int) -> Any:
        model = dimod.BQM(dict(enumerate(cost.fields)), {}, cost.offset, dimod.SPIN)
        model.add_quadratic_from(cost.couplings)
        wishes = {"num_reads": shots, "seed": int(self.random.integers(2**31))}
        known = {name: value for name, value in wishes.items() if name in self._sampler.parameters}
        return self._sampler.sample(model, **known)


def _categories(sampler: Any) -> set[str | None]:
    """What the innermost samplers say that they are; D-Wave's say "qpu" or "hybrid"."""
    if children := getattr(sampler, "children", None):
        return set().union(*map(_categories, children))
    return {sampler.properties.get("category")}
