"""The kinds of problem, one a kernel. Each can be described, solved classically and examined."""

from dataclasses import dataclass
from typing import ClassVar

from qwright.agents.combination import choices
from qwright.errors import RequirementError
from qwright.model.cnf import Cnf
from qwright.model.hamiltonian import PauliSum
from qwright.record.answers import Answer, Sampling, UnusableAnswerError
from qwright.record.evidence import Reference
from qwright.record.kernels import GroverOutcome, VqeOutcome
from qwright.settings import Settings
from qwright.verify.verdict import Findings
from qwright.wording import listed
from qwright.workflows.application.optimization import Optimization

_SHOWN = 40


@dataclass(frozen=True)
class GroundState:
    """The lowest energy of a Hamiltonian, for VQE."""

    hamiltonian: PauliSum
    sign: ClassVar[int] = 1

    @property
    def qubits(self) -> int:
        return self.hamiltonian.num_qubits

    def describe(self) -> str:
        terms = (f"{weight:g} {label}" for label, weight in self.hamiltonian.terms.items())
        return f"The lowest eigenvalue of the sum of {listed(terms, _SHOWN)}; qubit 0 is last."

    def solve_classically(self, settings: Settings) -> Reference:
        from qwright.verify.spectrum import ground_energy

        return ground_energy(self.hamiltonian)

    def examine(self, answer: Answer, settings: Settings) -> Findings:
        from qwright.verify.spectrum import examine_vqe

        if not isinstance(answer.evidence, VqeOutcome):
            raise UnusableAnswerError("The answer's evidence is not a VqeOutcome.")
        ran = answer.sampling or Sampling()
        return examine_vqe(self.hamiltonian, answer.evidence, ran, answer.objective)


@dataclass(frozen=True)
class Satisfaction:
    """Any assignment that satisfies a formula, for Grover's search."""

    cnf: Cnf
    sign: ClassVar[int] = 1

    @property
    def qubits(self) -> int:
        return self.cnf.oracle_qubits

    def describe(self) -> str:
        clauses = (f"({' or '.join(clause)})" for clause in self.cnf.clauses)
        return f"Satisfy {listed(clauses, _SHOWN)}. The objective counts broken clauses."

    def solve_classically(self, settings: Settings) -> Reference:
        from qwright.verify.satisfiability import decide

        reference = decide(self.cnf)
        if reference.status == "infeasible":
            question = "No assignment obeys all the rules: each was tried. Which rule can go?"
            raise RequirementError(question, "infeasible")
        return reference

    def examine(self, answer: Answer, settings: Settings) -> Findings:
        from qwright.verify.satisfiability import examine_grover

        if not isinstance(answer.evidence, GroverOutcome):
            raise UnusableAnswerError("The answer's evidence is not a GroverOutcome.")
        ran = answer.sampling or Sampling()
        return examine_grover(
            self.cnf, answer.evidence, ran.circuit, answer.solution, answer.objective
        )


Problem = Optimization | GroundState | Satisfaction


def settings_for(problem: Problem, settings: Settings) -> Settings:
    """Where nothing discrete is to be decided, the exact solver answers in any case."""
    classical = isinstance(problem, Optimization) and problem.needs_no_circuit
    return settings.model_copy(update={"solver": "exact"}) if classical else settings


def shown(problem: Problem, answer: Answer | str) -> object:
    """An answer as a role is shown it: without helper variables, and with the named quantities."""
    if isinstance(answer, str):
        return answer
    if not isinstance(problem, Optimization) or answer.solution is None or problem.suite:
        return choices(answer)
    values = problem.model.ordered(answer.solution)
    answer = answer.model_copy(update={"solution": problem.model.solution(values)})
    return {"not 0": choices(answer), "quantities": problem.model.quantities(values)}


def shown_optimum(problem: Problem, reference: Reference) -> object:
    if not isinstance(problem, Optimization) or reference.values is None:
        return None
    best = shown(problem, problem.answer(reference.values))
    return {"objective": reference.objective, "solution": best}
