"""Tasks: what a circuit is for. They belong to the harness, and no module can alter one."""

import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    TypeAdapter,
    field_validator,
    model_validator,
)

from qwright.errors import InputError
from qwright.yaml_file import read_yaml

BUILTIN = Path(__file__).with_name("builtin")
BUILTIN_TASKS = ("h2", "maxcut-ring8", "fashion-qsvm")
FASHION_MNIST = "fashion-mnist"
MOST_QUBITS = 16
MOST_SHOTS = 1_000_000
MOST_ITERATIONS = 10_000
Optimizer = Literal["COBYLA", "Nelder-Mead", "Powell", "SLSQP", "L-BFGS-B"]

_TERMS_SHOWN = 60


class _Task(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    format: Literal[1] = 1
    name: str = "task"
    request: str = ""
    # A setting that the task leaves open is the module's to choose.
    seed: NonNegativeInt | None = None
    optimizer: Optimizer | None = None
    iterations: Annotated[int, Field(gt=0, le=MOST_ITERATIONS)] | None = None
    shots: Annotated[int, Field(gt=0, le=MOST_SHOTS)] | None = None

    def identity(self) -> dict[str, Any]:
        """What two runs must share in order to be compared."""
        return self.model_dump(exclude={"name", "request", "seed", "samples", "unit"})


class EnergyTask(_Task):
    """The lowest energy of a sum of Pauli strings, qubit 0 being the rightmost letter."""

    application: Literal["vqe"]
    hamiltonian: dict[str, float] = Field(min_length=1, max_length=5000)
    tolerance: float = Field(1.6e-3, gt=0)
    unit: str = Field("", max_length=20)

    @field_validator("hamiltonian")
    @classmethod
    def _labels_are_paulis(cls, terms: dict[str, float]) -> dict[str, float]:
        width = len(next(iter(terms)))
        if not 0 < width <= MOST_QUBITS:
            raise ValueError(f"it has {width} qubits, and the limit is {MOST_QUBITS}")
        for label in terms:
            if not re.fullmatch(f"[IXYZ]{{{width}}}", label):
                raise ValueError(f"{label} is not {width} letters from I, X, Y and Z")
        if not any(weight and label.strip("I") for label, weight in terms.items()):
            raise ValueError("it is a constant")
        return terms

    @property
    def qubits(self) -> int:
        return len(next(iter(self.hamiltonian)))

    def facts(self) -> str:
        largest = sorted(self.hamiltonian.items(), key=lambda term: -abs(term[1]))[:_TERMS_SHOWN]
        terms = " ".join(f"{weight:+.6g} {label}" for label, weight in largest)
        rest = len(self.hamiltonian) - len(largest)
        return f"The Hamiltonian, on {self.qubits} qubits in Qiskit's order: {terms}" + (
            f", and {rest} smaller terms." if rest else ""
        )


class CutTask(_Task):
    """The maximum cut of a weighted graph whose nodes are numbered from 0."""

    application: Literal["qaoa"]
    edges: list[tuple[NonNegativeInt, NonNegativeInt, float]] = Field(min_length=1)
    p: PositiveInt | None = None

    @field_validator("edges", mode="before")
    @classmethod
    def _weights_default_to_one(cls, edges: Any) -> Any:
        if not isinstance(edges, list):
            return edges
        return [[*e, 1] if isinstance(e, list | tuple) and len(e) == 2 else e for e in edges]

    @model_validator(mode="after")
    def _graph_is_simple(self) -> Self:
        counts = Counter(frozenset(edge[:2]) for edge in self.edges)
        for u, v, weight in self.edges:
            if u == v or weight == 0 or counts[frozenset((u, v))] > 1:
                raise ValueError(f"edge ({u}, {v}) is a loop, has no weight, or is given twice")
        if self.qubits > MOST_QUBITS:
            raise ValueError(f"the graph has {self.qubits} nodes, and the limit is {MOST_QUBITS}")
        if all(weight < 0 for weight in self.weights.values()):
            raise ValueError("every weight is negative, so the best cut is the empty one")
        return self

    @property
    def qubits(self) -> int:
        return 1 + max(max(u, v) for u, v, _ in self.edges)

    @property
    def weights(self) -> dict[tuple[int, int], float]:
        return {(min(u, v), max(u, v)): weight for u, v, weight in self.edges}

    def facts(self) -> str:
        weighted = set(self.weights.values()) != {1}
        edges = [edge if weighted else edge[:2] for edge in self.edges]
        layers = f" The number of layers is {self.p}." if self.p else ""
        kind = "edges, with weights" if weighted else "edges"
        return f"The graph has {self.qubits} nodes and these {kind}: {edges}.{layers}"


class Samples(BaseModel):
    """Features as the feature map receives them, and each sample's class."""

    train: list[list[float]]
    train_classes: list[str]
    test: list[list[float]]
    test_classes: list[str]


class KernelTask(_Task):
    """Classification by a fidelity kernel, on Fashion-MNIST or a labelled table."""

    application: Literal["qsvm"]
    data: str
    label: str = "label"
    # By default, every class and every column but the label.
    classes: list[str] = []
    columns: list[str] = []
    train: int = Field(ge=2, le=400)
    test: int = Field(ge=1, le=200)
    features: int = Field(ge=1, le=64)
    qubits: Annotated[int, Field(ge=1, le=12)] | None = None
    # Drawn from the data when a run starts and then kept, so that deployment needs no data file.
    samples: Samples | None = None

    def facts(self) -> str:
        width = f" The circuit has {self.qubits} qubits." if self.qubits else ""
        return f"Each sample has {self.features} features, each scaled to [0, pi].{width}"


Task = Annotated[EnergyTask | CutTask | KernelTask, Field(discriminator="application")]
TASK: TypeAdapter[Task] = TypeAdapter(Task)


def task_file(name: str | Path) -> Path:
    """The file of a built-in task, or the user's own."""
    path = BUILTIN / f"{name}.yaml" if name in BUILTIN_TASKS else Path(name)
    if not path.is_file():
        raise InputError(f"--task {name} is no file, nor one of {', '.join(BUILTIN_TASKS)}.")
    return path


def read_task(path: Path) -> Task:
    """A task as its file states it, named after the file unless it has a name."""
    task = read_yaml(path, TASK)
    if isinstance(task, KernelTask) and task.samples is not None:
        raise InputError(f"{path}: samples are drawn from `data`, and cannot be given.")
    return task if "name" in task.model_fields_set else task.model_copy(update={"name": path.stem})
