"""Score a folder of `formulate` runs, one for each QUBOBench problem and named after it.

Usage: python benchmarks/qubobench_score.py DATA_FOLDER RUNS_FOLDER
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from qwright.bench.qubobench_scoring import KEY, is_certified, is_right, read_key
from qwright.errors import InputError
from qwright.record.folder import RECORD, read_record
from qwright.record.schema import Usage
from qwright.workflows.formulation.result import FormulateResult

# The prompts were improved on this many problems, in alphabetical order; the rest are held out.
DEVELOPMENT_PROBLEMS = 40


class Score(BaseModel):
    """One problem's run."""

    problem: str
    published_agent_passed: bool
    wrong_cases: int
    # The verdict where there is one, or else how the run stands.
    outcome: str = "not run"
    finished: bool = False
    right: bool = False
    certified: bool = False
    # Replies sent back for any reason, and builders after the first.
    retries: int = 0
    rightly_disputed: int = 0
    wrongly_disputed: int = 0
    usage: Usage = Usage()


def score_runs(data: Path, runs: Path) -> list[Score]:
    """Score `runs/NAME` for each problem `data/NAME`, in alphabetical order."""
    keys = sorted(data.glob(f"*/{KEY}"), key=lambda path: path.parent.name)
    if not keys:
        raise InputError(f"{data} holds no PROBLEM/key.json.")
    return [_score(key, runs / key.parent.name) for key in keys]


def totals(scores: Sequence[Score]) -> dict[str, int]:
    """Add up some problems' scores."""
    started = [score for score in scores if score.usage.requests]
    won = [score for score in scores if score.right and score.certified]
    return {
        "problems": len(scores),
        "finished": sum(score.finished for score in scores),
        "right": sum(score.right for score in scores),
        "right with certificates": len(won),
        "of them with no retry": sum(not score.retries for score in won),
        "published agent passed": sum(score.published_agent_passed for score in scores),
        "wrong cases": sum(score.wrong_cases for score in scores),
        "of them disputed": sum(score.rightly_disputed for score in scores),
        "right cases disputed": sum(score.wrongly_disputed for score in scores),
        "retries": sum(score.retries for score in scores),
        "requests": sum(score.usage.requests for score in scores),
        "mean tokens": round(sum(s.usage.tokens for s in started) / max(len(started), 1)),
        "most tokens": max((score.usage.tokens for score in scores), default=0),
        "runs with estimated tokens": sum(score.usage.estimated for score in scores),
    }


def _score(key_file: Path, run: Path) -> Score:
    key = read_key(key_file)
    score = Score(
        problem=run.name,
        published_agent_passed=key.published_agent_passed,
        wrong_cases=sum(not case.agrees for case in key.cases),
    )
    if not (run / RECORD).exists():
        return score
    record = read_record(run)
    score.outcome, score.usage = record.status, record.usage
    score.finished = record.status in ("done", "failed")
    score.retries = sum(stage.repairs for stage in record.stages)
    if (stored := record.artifact("verdict")) is None:
        return score
    result = FormulateResult.model_validate(stored)
    score.outcome = result.verdict
    score.retries += result.rounds - 1
    if len(result.cases) != len(key.cases):
        return score
    pairs = zip(result.cases, key.cases, strict=True)
    score.right, score.certified = is_right(result, key), all(map(is_certified, result.cases))
    disputed = [truth.agrees for case, truth in pairs if case.status == "disputed"]
    score.rightly_disputed, score.wrongly_disputed = disputed.count(False), disputed.count(True)
    return score


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    arguments = parser.parse_args()
    scores = score_runs(arguments.data, arguments.runs)
    for score in scores:
        if score.outcome not in ("waiting", "not run") and not (score.right and score.certified):
            print(f"not right with certificates: {score.problem} ({score.outcome})")
    parts = {
        "development": totals(scores[:DEVELOPMENT_PROBLEMS]),
        "held out": totals(scores[DEVELOPMENT_PROBLEMS:]),
        "all": totals(scores),
    }
    print(" " * 28 + "".join(f"{name:>13}" for name in parts))
    for row in parts["all"]:
        print(f"{row:28}" + "".join(f"{part[row]:13,}" for part in parts.values()))


if __name__ == "__main__":
    main()
