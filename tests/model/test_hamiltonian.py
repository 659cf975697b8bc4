import pytest

from qwright.model import Model, ModelError
from qwright.model.hamiltonian import PauliSum, heisenberg, transverse_field_ising


def test_qubit_zero_is_the_last_letter_and_like_terms_add_up():
    terms = [("XZ", [0, 2], 0.5), ("ZX", [2, 0], 0.25), ("", [], 2), ("Y", [1], 0)]
    assert PauliSum.from_terms(3, terms).terms == {"ZIX": 0.75, "III": 2}


def test_the_builders_follow_their_formulas():
    assert transverse_field_ising(2, 1, 0.5).terms == {"ZZ": -1, "IX": -0.5, "XI": -0.5}
    assert heisenberg(3, 2, edges=[(0, 2)]).terms == {"XIX": 2, "YIY": 2, "ZIZ": 2}
    both = heisenberg(2, 1, field=3) + transverse_field_ising(2, 4, 0)
    assert both.terms == {"XX": 1, "YY": 1, "ZZ": -3, "IZ": 3, "ZI": 3}


def test_json_round_trip():
    hamiltonian = heisenberg(3, 0.1, 1e-7)
    assert PauliSum.from_json(hamiltonian.to_json()) == hamiltonian


@pytest.mark.parametrize(
    "source",
    [
        "nonsense",
        None,
        Model().to_json(),
        {"terms": {}},
        {"terms": {"": 1}},
        {"terms": {"XA": 1}},
        {"terms": {"XX": 1, "Z": 1}},
        {"terms": {"X": float("nan")}},
        {"format": 2, "terms": {"X": 1}},
    ],
)
def test_anything_else_is_refused(source):
    with pytest.raises(ModelError):
        PauliSum.from_json(source)


@pytest.mark.parametrize("qubits", [[0], [1, 1], [0, 2], [-1, 0]])
def test_a_term_needs_its_own_qubits(qubits):
    with pytest.raises(ModelError, match="2 different qubits from 0 to 1"):
        PauliSum.from_terms(2, [("ZZ", qubits, 1)])
