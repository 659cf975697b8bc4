"""The files of jobs and devices, as their first release wrote them."""

import shutil
from pathlib import Path

import qwright
from qwright.device.calibration import Device
from qwright.device.job_records import read_jobs

STORED = Path(__file__).parents[1] / "stored" / "format-2"


def test_an_interrupted_deployment_goes_on_from_its_saved_job():
    folder = shutil.copytree(STORED / "deployment", Path("deployment"))
    [saved] = read_jobs(folder)
    # With another seed, a job that ran again would give other counts.
    result = qwright.resume(folder, seed=5)
    assert [job.counts == saved.counts for job in read_jobs(folder)] == [True, False]
    assert result.mitigated_error < 0.03


def test_a_device_keeps_its_couplers():
    device = Device.model_validate_json((STORED / "device.json").read_bytes())
    assert device.couplers == {(0, 1): 0.004, (1, 2): 1.0}
