"""Jobs on a mock of IBM's service, through IBM's own client."""

from pathlib import Path

import pytest
from qiskit import QuantumCircuit
from support.devices import random_block
from support.ibm_service import DEVICE

from qwright.device.calibration import Device
from qwright.device.job_records import allow_resending
from qwright.device.jobs import Allowance, JobFailedError, Jobs
from qwright.device.packing import pack
from qwright.errors import InputError, QwrightError

RUN = Path("run")


def flipped(qubit):
    circuit = QuantumCircuit(5, 2)
    circuit.x(qubit)
    circuit.measure([0, 1], [0, 1])
    return circuit


def both(jobs):
    for qubit in 0, 1:
        jobs.submit(f"flip-{qubit}", [flipped(qubit)], 10)
    return [job.counts for job in jobs.collect(["flip-0", "flip-1"])]


COUNTS = [[{"01": 10}], [{"10": 10}]]


def test_a_result_is_saved_and_stands_in_only_for_the_same_circuits(ibm):
    ibm.polls_in_queue = 2
    job = Jobs(DEVICE, RUN).run("round", [flipped(0)], 10)
    assert (job.id, job.counts, job.qpu_seconds) == ("job-0", COUNTS[0], 3)
    assert job.waited_seconds >= 0.5
    assert 10 < ibm.jobs["job-0"]["cost"] < 30
    ibm.polls_in_queue, resumed = 0, Jobs(DEVICE, RUN)
    assert resumed.run("round", [flipped(0)], 10) == job
    assert resumed.run("round", [flipped(1)], 10).counts == COUNTS[1]
    assert ibm.sent() == (2, 2, 20)


@pytest.mark.parametrize(
    ("fate", "said"),
    [("failed", "into maintenance"), ("cancelled", "was cancelled"), ("empty", "result is empty")],
)
def test_a_failed_job_loses_no_other_and_is_sent_again_only_when_asked(ibm, fate, said):
    ibm.fates["job-0"] = fate
    for _ in range(2):
        with pytest.raises(JobFailedError, match=f"job-0 failed: .*{said}.*resume run --resend"):
            both(Jobs(DEVICE, RUN))
    assert Jobs(DEVICE, RUN).records["flip-1"].counts == COUNTS[1]
    allow_resending(RUN)
    assert both(jobs := Jobs(DEVICE, RUN, allowed=Allowance(2, 2, 20))) == COUNTS
    assert (jobs.records["flip-0"].failed_ids, len(ibm.jobs)) == (["job-0"], 3)


def test_a_job_whose_id_never_arrived_is_found_and_not_sent_twice(ibm):
    ibm.fates["job-1"] = "unanswered"
    with pytest.raises(QwrightError, match="Submission failed"):
        both(Jobs(DEVICE, RUN))
    assert (both(Jobs(DEVICE, RUN)), len(ibm.jobs)) == (COUNTS, 2)


@pytest.mark.parametrize("allowed", [(1, 9, 99), (9, 1, 99), (9, 9, 19)])
def test_no_more_is_sent_than_was_agreed_even_after_resuming(allowed):
    for _ in range(2):
        with pytest.raises(QwrightError, match="were agreed"):
            both(Jobs("aer", RUN, allowed=Allowance(*allowed)))
    assert list(Jobs("aer", RUN).records) == ["flip-0"]


def test_a_job_names_a_qubit_that_only_carries_a_swap_and_none_that_only_meets_a_barrier():
    circuit = QuantumCircuit(5, 1)
    circuit.cx(0, 1)
    circuit.cx(1, 2)
    circuit.barrier(4)
    circuit.measure(2, 0)
    assert Jobs("aer").run("swap", [circuit], 10).qubits == [0, 1, 2]


def test_a_spent_quota_a_failed_listing_and_an_unknown_name_each_get_their_own_line(ibm):
    ibm.quota_spent = True
    with pytest.raises(QwrightError, match="used up its time"):
        both(Jobs(DEVICE))
    ibm.quota_spent = False
    with pytest.raises(InputError, match=f"no device called 'ibm_other'; it has {DEVICE}"):
        both(Jobs("ibm_other"))
    ibm.listing_fails = True
    with pytest.raises(QwrightError, match="the listing failed"):
        both(Jobs(DEVICE))
    assert ibm.jobs == {}


def test_decoupling_and_twirling_reach_the_device_and_change_neither_shots_nor_state(ibm):
    jobs = Jobs(DEVICE, decoupling=True, twirling=True)
    block = random_block(3, 1, seed=2)
    [packed] = pack([block], Device.of(jobs.backend))
    [counts] = jobs.run("block", [packed.circuit], 1000).counts
    [item] = ibm.program("job-0").items
    assert (item.shape, ibm.sent()) == ((25,), (1, 1, 1000))
    assert "delay" in item.circuit.count_ops()
    [plain] = Jobs("aer").run("block", [packed.circuit], 1000).counts
    assert sum(abs(counts.get(key, 0) - count) for key, count in plain.items()) < 150
