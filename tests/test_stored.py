"""What users stored with an earlier release still opens. The files in `stored/` never change.

`@HERE@` in them stands for the folder in which they were made. The runs `vqe` and `grover` replayed
the transcripts in `workflows/model_written`, which are therefore not stored a second time.
"""

import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from support.data_files import write
from support.pytest_project import run_pytest

import qwright
from qwright.settings import load_settings
from qwright.suites.readers import read_suite

STORED = Path(__file__).with_name("stored") / "format-1"
MODEL_WRITTEN = Path(__file__).with_name("workflows") / "model_written"


@pytest.fixture(autouse=True)
def _stored_files(_no_outside_settings, tmp_path):
    for file in filter(Path.is_file, STORED.rglob("*")):
        copy = tmp_path / file.relative_to(STORED)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(file.read_bytes().replace(b"@HERE@", tmp_path.as_posix().encode()))


def read_json(path):
    return json.loads(Path(path).read_bytes())


@pytest.mark.parametrize("folder", ["run", "solve", "vqe", "grover", "circuit"])
def test_a_finished_run_is_shown_whole(folder, cli):
    assert cli("show", folder, "--json").json == read_json(f"{folder}/record.json")["result"]


def rerun(folder, *arguments):
    command = [sys.executable, f"{folder}/app/main.py", "--json", *arguments]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def test_an_application_selects_as_well_as_it_did():
    printed = rerun("run", "--data", "data/tests.csv")
    assert printed["selected"] == Path("run/selected.txt").read_text().splitlines()


def test_a_vqe_application_still_finds_the_ground_energy():
    assert rerun("vqe")["objective"] == pytest.approx(-4.950528, abs=1e-4)


def test_a_grover_application_still_obeys_its_rules():
    assert rerun("grover")["solution"] == read_json("grover/record.json")["result"]["solution"]


def kill_after(folder, stage):
    """The record is saved around every stage, so this is what a kill just after one leaves."""
    record = read_json(f"{folder}/record.json")
    kept = [entry["name"] for entry in record["stages"]].index(stage) + 1
    unfinished = {"status": "running", "result": None, "summary": [], "exit_status": None}
    Path(folder, "record.json").write_text(
        json.dumps(record | unfinished | {"stages": record["stages"][:kept]})
    )
    return record["result"]


@pytest.mark.parametrize(
    ("folder", "stage"),
    [
        ("run", "encoding"),
        ("run", "execution"),
        ("run", "verification"),
        ("solve", "combination"),
        ("grover", "execution"),
        ("vqe", "evidence"),
    ],
)
def test_a_killed_run_goes_on_to_the_same_answer(folder, stage):
    before = kill_after(folder, stage)
    transcript = MODEL_WRITTEN / f"{folder}.jsonl"
    result = qwright.resume(folder, model=f"replay:{transcript}" if transcript.exists() else None)
    assert (result.verdict, result.exit_status()) == ("cross_checked", 0)
    assert result.objective == pytest.approx(before["objective"], abs=1e-4)
    assert result.understood == before["understood"]


def test_a_run_that_waits_inside_codegen_finishes_and_asks_nothing_twice():
    lines = (MODEL_WRITTEN / "chores.jsonl").read_text("utf-8").splitlines()
    replies = [entry for entry in map(json.loads, lines) if entry["kind"] == "reply"]
    for number, entry in list(enumerate(replies, start=1))[5:]:
        name = f"waiting-codegen/manual/{number:03}-{entry['role']}.reply.txt"
        Path(name).write_text(entry["reply"]["text"], "utf-8")
    result = qwright.resume("waiting-codegen")
    assert (result.verdict, result.objective) == ("cross_checked", 85)
    assert result.usage.requests == len(replies)


def test_a_waiting_run_takes_its_last_reply_and_finishes():
    result = qwright.resume("waiting")
    assert result.verdict == "verified"
    assert Path("waiting/builder.py").exists()


def test_a_builder_and_its_cases_still_agree():
    builder = runpy.run_path("builder.py")
    for case in read_json("cases.json")["cases"]:
        model = builder["build_model"](case["instance"])
        assert qwright.certify(model, qwright.compile_model(model)).optimum == case["value"]
        matrix, _ = builder["build_qubo"](case["instance"])
        assert builder["decode"](case["instance"], [0] * matrix.shape[0]) is not None


def test_a_model_and_its_decoder_keep_their_meaning():
    assert qwright.solve("model.json", solver="exact").objective == 7
    decoder = qwright.Decoder.model_validate_json(Path("qubo.decoder.json").read_bytes())
    ones = [1] * len(read_json("qubo.json")["variable_labels"])
    assert decoder.decode(ones) == {"tent": 1, "stove": 1, "lamp": 1, "water": 3}


def test_a_task_and_a_protocol_judge_a_module():
    result = qwright.circuit_check("h2.py", task="task.yaml", protocol="protocol.yaml")
    assert (result.complete, result.semantic_valid) == (True, True)


def test_a_checked_circuit_can_be_deployed():
    assert qwright.circuit_deploy("circuit", repeats=1).mean_absolute_error < 0.05


def test_a_study_goes_on_without_running_anything_again():
    records = {path: path.read_bytes() for path in Path("study").rglob("record.json")}
    result = qwright.bench_qpipe("data", arms="full", baselines="greedy", repeats=1, out="study")
    assert result.exit_status() == 0
    assert records
    assert {path: path.read_bytes() for path in Path("study").rglob("record.json")} == records


def test_settings_are_read(monkeypatch):
    monkeypatch.chdir("settings")
    settings = load_settings()
    assert (settings.seed, settings.solver) == (7, "exact")
    assert settings.models == {"review": "openai-chat:local"}


def test_a_change_is_read_beside_its_recording_with_no_project_in_sight():
    suite = read_suite([STORED.with_name("format-2") / "changed"])
    reaching = [suite.ids[row].partition("::")[2] for row in suite.change.matrix.nonzero()[0]]
    assert list(suite.change.items) == ["shop.py:2"]
    assert reaching == ["test_one", "test_many", "test_slow"]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], ["many", "open", "one"]),
        (["--qwright-shard=1/2"], ["open", "one"]),
        (["--qwright-shard=2/2"], ["many"]),
    ],
)
def test_a_plan_orders_and_splits_its_selection(tmp_path, flags, expected):
    names = ["one", "open", "many", "slow", "label"]
    write("shop/tests/test_shop.py", "".join(f"def test_{name}(): pass\n" for name in names))
    select = f"--qwright-select={STORED.with_name('format-2') / 'selection'}"
    ran = run_pytest(tmp_path / "shop", select, *flags, "--rootdir=.", "-q", "--collect-only")
    assert re.findall(r"^tests/test_shop.py::test_(\w+)", ran.stdout, re.MULTILINE) == expected
