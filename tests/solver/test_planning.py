"""Blocks are fitted to a device's errors, and the estimate bounds what a rehearsal sends."""

import pytest

from qwright.device.backends import resolve_backend
from qwright.device.calibration import Device
from qwright.errors import InputError
from qwright.listing import Listing
from qwright.record.answers import Answer
from qwright.solver.device_runner import DeviceRunner
from qwright.solver.options import SearchOptions
from qwright.solver.planning import estimate, fit_options


def line(size, error):
    """Qubits in a row, whose couplers all have this error."""
    single = [((qubit,), 0.0, 1e-8) for qubit in range(size)]
    couplers = [(on, error, 1e-7) for q in range(size - 1) for on in ((q, q + 1), (q + 1, q))]
    gates = dict.fromkeys(("rz", "sx", "x", "measure"), single) | {"cz": couplers}
    return Device(name="ibm_line", num_qubits=size, instructions=gates)


@pytest.mark.parametrize(
    ("device", "layers", "shape"),
    [
        # A dense layer on w qubits takes (w - 1)² gates, and each further one w² - 1.
        (line(20, 0.0001), None, (12, 3)),
        (line(20, 0.001), None, (12, 2)),
        (line(20, 0.01), None, (6, 1)),
        (line(20, 0.01), 2, (4, 2)),
        (line(5, 0.0001), None, (5, 3)),
    ],
)
def test_worse_gates_get_narrower_and_shallower_blocks(device, layers, shape):
    fitted = fit_options(SearchOptions(max_qubits=24), device, "search.rounds()", layers)
    assert (fitted.qubits, fitted.layers) == shape
    assert (fitted.max_rounds, fitted.round_blocks, fitted.max_qubits) == (10, 32, None)


def test_a_width_that_was_asked_for_is_kept_with_fewer_couplings():
    fitted = fit_options(SearchOptions(qubits=14), line(20, 0.005), "for block in search", None)
    assert (fitted.qubits, fitted.round_blocks) == (14, 1)
    assert fitted.max_degree < 13


def test_an_estimate_warns_of_noise_and_refuses_too_many_jobs():
    deep = [("cx", [0, 1], []), ("rx", [0], [0.3]), ("cx", [1, 2], []), ("ry", [1], [0.2])] * 200
    circuit = Listing(qubits=3, steps=[*deep, *(("measure", [q], []) for q in range(3))])
    rehearsal = DeviceRunner("fake_manila", Device.of(resolve_backend("fake_manila")))
    rehearsal.sample([circuit], 10)
    rehearsal.sample([circuit, circuit], 100)
    found = estimate(rehearsal, Answer(objective=0), SearchOptions(max_rounds=5))
    assert (found.jobs, found.circuits, found.shots) == (5, 10, 1000)
    assert f"noise from fake_manila: a circuit has {found.two_qubit_gates} two-qubit" in str(found)
    with pytest.raises(InputError, match="may need 2 jobs"):
        estimate(rehearsal, Answer(objective=0), SearchOptions(max_rounds=1))
