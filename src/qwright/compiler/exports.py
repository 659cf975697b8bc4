"""A QUBO in other libraries' terms."""

from typing import TYPE_CHECKING

from scipy import sparse

from qwright.compiler.qubo import Qubo

if TYPE_CHECKING:
    from dimod import BinaryQuadraticModel
    from qiskit.quantum_info import SparsePauliOp

PauliTerm = tuple[str, list[int], float]


def to_bqm(qubo: Qubo) -> "BinaryQuadraticModel":
    """Return a dimod model whose variables have the bits' names."""
    import dimod

    couplings = sparse.triu(qubo.matrix, 1, "coo")
    return dimod.BinaryQuadraticModel.from_numpy_vectors(
        qubo.matrix.diagonal(),
        (couplings.row, couplings.col, couplings.data),
        qubo.offset,
        dimod.BINARY,
        variable_order=qubo.decoder.bits,
    )


def pauli_terms(qubo: Qubo) -> list[PauliTerm]:
    """Return the constant, then the Z and ZZ terms, with bit i = (1 - Z_i) / 2."""
    linear, quarters = qubo.matrix.diagonal(), sparse.triu(qubo.matrix, 1, "coo") / 4
    fields = -linear / 2 - quarters.sum(axis=0) - quarters.sum(axis=1)
    couplings = zip(
        quarters.row.tolist(), quarters.col.tolist(), quarters.data.tolist(), strict=True
    )
    return [
        ("", [], float(qubo.offset + linear.sum() / 2 + quarters.sum())),
        *(("Z", [qubit], field) for qubit, field in enumerate(fields.tolist()) if field),
        *(("ZZ", [i, j], weight) for i, j, weight in couplings),
    ]


def to_operator(qubo: Qubo) -> "SparsePauliOp":
    """Return the observable whose value on each basis state is that state's energy."""
    from qiskit.quantum_info import SparsePauliOp

    return SparsePauliOp.from_sparse_list(pauli_terms(qubo), qubo.num_bits)
