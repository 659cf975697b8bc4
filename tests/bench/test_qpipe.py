import json
from functools import partial
from pathlib import Path

import pytest
from support import small_suite
from support.scripted import script
from support.studies import cells

import qwright
from qwright.bench import qpipe
from qwright.bench.qpipe_quality import quality_findings, quality_tables
from qwright.bench.requirements import read_benchmarks
from qwright.compiler.qubo import compile_model
from qwright.solver import classical

pytestmark = pytest.mark.usefixtures("in_process")

BEST = sum(small_suite.TESTS[test][1] for test in small_suite.best_selection())


def write_data(**texts):
    """Every requirement means the small suite's, whatever its words say."""
    Path("data/requirements").mkdir(parents=True)
    small_suite.write_suite("data/suite.csv")
    meaning = {
        "terms": [{"of": "rate", "sense": "max"}],
        "constraints": [{"of": "time", "op": "<=", "value": 20}],
    }
    entry = {"data": ["suite.csv"], "meaning": meaning, "best": BEST}
    Path("data/requirements/reference.json").write_text(json.dumps(dict.fromkeys(texts, entry)))
    for name, text in texts.items():
        Path(f"data/requirements/{name}.txt").write_text(text)


def test_answers_are_scored_on_the_true_meaning_beside_the_baselines(monkeypatch):
    monkeypatch.setattr(qpipe, "LEAST_SECONDS", 0.2)
    given = []

    def untimed(solve, model, seed, seconds, use_all_time=False):
        """Note the time that a baseline is to use, and let it end by its own rule instead."""
        given.extend([seconds] * use_all_time)
        return solve(model, seed, 3600 if use_all_time else seconds)

    for name in ("genetic", "anneal"):
        monkeypatch.setattr(classical, name, partial(untimed, getattr(classical, name)))
    write_data(misread=small_suite.TEXT.replace("20", "10"), vague="Make it nice.")
    result = qwright.bench_qpipe("data", arms="full", repeats=1, out="study")

    assert cells(result, "runs", "requirement", "status", "verdict", "combines", "played_by") == [
        ("misread", "done", "cross_checked", True, "rules"),
        ("vague", "failed", None, False, "rules"),
    ]
    assert cells(result, "generation", "runs", "combines") == [(2, 0.5)]
    gaps = dict(cells(result, "gaps", "method", "median_gap_percent", requirement="misread"))
    assert gaps.pop("qaoa") == pytest.approx(100 * (BEST - 0.35) / BEST)
    assert gaps.keys() == {"classical start", "ga", "anneal", "greedy", "uniform"}
    assert (gaps["ga"], gaps["anneal"]) == (0, 0)
    assert cells(result, "qrr", "behind_ga") == [(True,), (True,)]
    [(seconds,), _] = cells(result, "runs", "seconds")
    assert cells(result, "baselines", "allowed_seconds", method="ga")[0] == (seconds,)
    assert given[:2] == [seconds, seconds]
    assert result.exit_status() == 0


def test_a_qubo_too_large_to_anneal_is_a_row_that_says_so(monkeypatch):
    monkeypatch.setattr(classical, "compile_model", partial(compile_model, max_couplings=1))
    write_data(one="Make it nice.")
    result = qwright.bench_qpipe("data", arms="full", baselines="anneal", repeats=1)
    [(status, feasible, error)] = cells(result, "baselines", "status", "feasible", "error")
    assert (status, feasible) == ("refused", False)
    assert "couplings; the limit is 1." in error
    assert f"1 refused, first one: {error}" in dict(result.findings)["Gap, anneal"]


def test_a_run_with_no_answer_is_not_scored_as_the_empty_selection(monkeypatch):
    monkeypatch.setattr("qwright.workflows.run.execute", lambda *_: "It crashed.")
    write_data(one=small_suite.TEXT)
    result = qwright.bench_qpipe("data", arms="full", baselines="none", repeats=1)
    assert cells(result, "runs", "verdict", "feasible", "gap_percent") == [("failed", False, None)]


def test_only_the_first_model_is_ablated_and_only_on_the_largest(monkeypatch):
    monkeypatch.setattr(qpipe, "LARGEST", 1)
    write_data(one=small_suite.TEXT, two=small_suite.TEXT)
    other = script(monkeypatch, parse=["nonsense"] * 3)
    result = qwright.bench_qpipe("data", model=["manual", other.name], repeats=1, out="study")

    arms = ["disjoint", "single_agent", "no_skill", "no_knowledge", "no_review", "lean"]
    assert cells(result, "runs", "requirement", "arm", "played_by", "status") == [
        ("one", "full", "manual", "waiting"),
        ("two", "full", "manual", "waiting"),
        *(("one", arm, "manual", "waiting") for arm in arms),
        ("one", "full", "scripted", "failed"),
    ]
    assert cells(result, "agents", "model", "runs", "parse") == [(other.name, 1, 0)]
    assert result.exit_status() == 4
    record = json.loads(Path("study/runs/one.no_review.manual.1/record.json").read_text())
    assert (record["settings"]["no_review"], record["settings"]["no_skill"]) == (True, False)


def test_qrr_takes_the_best_repeat_and_the_comparison_the_worst():
    write_data(one="")
    known = read_benchmarks(Path("data"))
    shared = {"requirement": "one", "status": "done", "gap_percent": 0, "start_gap_percent": None}
    shared |= {"decomposition": "iterative"}
    runs = [
        shared | {"model": "m", "arm": "full", "repeat": repeat, "objective": value}
        for repeat, value in ((1, 0.55), (2, 0.499))
    ]
    rivals = [shared | {"method": "ga", "repeat": repeat, "objective": 0.5} for repeat in (1, 2)]
    [row] = next(t.rows for t in quality_tables(runs, rivals, known) if t.name == "qrr")
    assert (row["qrr_percent"], row["worst_percent"]) == pytest.approx((10, 0.2))
    assert quality_findings(runs, rivals, known)[0][1].startswith("1 of 1 requirements")
    runs[1]["objective"] = 0.4996
    assert quality_findings(runs, rivals, known)[0][1].startswith("0 of 1 requirements")
    rivals[0]["objective"] = None
    assert quality_findings(runs, rivals, known)[0][1].endswith("GA to compare with: 1")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--data", "nowhere"], "reference.json"),
        (["--requirement", "three"], "no requirement 'three'"),
        (["--arm", "no_review"], "ablates a language model"),
        (["--baseline", "luck"], "no baseline 'luck'"),
        (["--repeats", "0"], "at least 1"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(cli, flags, message):
    write_data(one=small_suite.TEXT)
    ran = cli("bench", "qpipe", "--data", "data", *flags, "--out", "study", "--json")
    assert (ran.status, Path("study").exists()) == (2, False)
    assert message in ran.json["error"]["message"]


def test_a_study_from_before_the_lean_arm_goes_on_without_it():
    write_data(one=small_suite.TEXT)
    older = [arm for arm in qpipe.ARMS if arm != "lean"]
    qwright.bench_qpipe("data", model="manual", arms=older, repeats=1, out="study")
    again = qwright.bench_qpipe("data", model="manual", repeats=1, out="study")
    assert cells(again, "runs", "arm") == [(arm,) for arm in older]
