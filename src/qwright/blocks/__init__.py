"""What generated applications import. Each name loads its module only when it is first used."""

import pkgutil
from typing import Any

# By the kernel that needs them; the manifest that Codegen reads is generated from this table.
API = {
    "any": {
        "run_application": "qwright.blocks.application",
        "step": "qwright.blocks.application",
        "Job": "qwright.blocks.job",
    },
    "qaoa": {
        "Search": "qwright.solver.search",
        "Block": "qwright.solver.search",
        "Ising": "qwright.solver.ising",
        "Outcome": "qwright.record.trace",
        "add_cost_layer": "qwright.solver.circuit",
        "add_mixer_layer": "qwright.solver.circuit",
        "qaoa_energy": "qwright.solver.kernel",
    },
    "vqe": {
        "PauliSum": "qwright.model.hamiltonian",
        "transverse_field_ising": "qwright.model.hamiltonian",
        "heisenberg": "qwright.model.hamiltonian",
        "minimize_energy": "qwright.solver.vqe",
        "VqeOutcome": "qwright.record.kernels",
    },
    "grover": {
        "Cnf": "qwright.model.cnf",
        "at_least": "qwright.model.cnf",
        "at_most": "qwright.model.cnf",
        "exactly": "qwright.model.cnf",
        "phase_oracle": "qwright.solver.grover",
        "diffuser": "qwright.solver.grover",
        "GroverSearch": "qwright.solver.grover",
        "GroverOutcome": "qwright.record.kernels",
    },
    "builders": {
        "selection_model": "qwright.suites.model",
        "suite_total": "qwright.suites.totals",
        "required_tests": "qwright.suites.grounding",
        "excluded_tests": "qwright.suites.grounding",
        "just_over": "qwright.suites.model",
        "just_under": "qwright.suites.model",
    },
}
_HOMES = {name: home for names in API.values() for name, home in names.items()}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"qwright.blocks has no {name!r}; it has {', '.join(__all__)}")
    return pkgutil.resolve_name(f"{_HOMES[name]}:{name}")


def __dir__() -> list[str]:
    return __all__
