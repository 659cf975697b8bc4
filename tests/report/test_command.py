from pathlib import Path

from qwright.circuits.protocol import Protocol
from qwright.circuits.tasks import read_task, task_file
from qwright.record.folder import RunFolder
from qwright.report.command import repeat_command
from qwright.settings import load_settings
from qwright.workflows.circuit.runs import setup_arguments


def test_the_command_names_the_users_own_task_file():
    task, files = read_task(task_file("h2")), [Path("module.py"), Path("own.json")]
    for file in files:
        file.touch()
    arguments = setup_arguments(task, Protocol.load("full"))
    run = RunFolder.create(
        "run", command="circuit check", arguments=arguments, inputs=files, settings=load_settings()
    )
    assert "check module.py --task own.json" in repeat_command(run.path, run.record)
