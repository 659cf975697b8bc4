"""`qwright solve` on model files, beside other methods that get the time its search took.

    python benchmarks/models.py FOLDER --scorer COMMAND [--only PART...] [--arms ARM...] [--jobs 2]

FOLDER holds the files and a best.json of their best known values. COMMAND is given a file's path
and, on standard input, {"solution": ...}; it prints {"feasible", "objective", "gap"} and shares no
code with Qwright. Each row is appended to --rows as it comes, and a row that is there is not run
again. The controls stop at the best known value, since they could not do better.
"""

import argparse
import json
import math
import shlex
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from measuring import measure

from qwright.compiler.reading import read_model
from qwright.errors import QwrightError
from qwright.record.folder import read_record
from qwright.settings import StoredSettings
from qwright.solver import classical
from qwright.solver.kernel_cache import warm
from qwright.solver.samplers import make_sampler
from qwright.solver.search import Search, SearchOptions
from qwright.verify.reference import solve_exactly

ARMS = ["qaoa", "exact", "anneal", "uniform", "coins"]
AT_BEST = 1e-4


def blocks_to(objective, trace):
    """How many blocks it took to reach the answer's value."""
    states = [(trace["start_objective"], trace["start_feasible"])]
    states += [(block["objective"], block["feasible"]) for block in trace["blocks"]]
    reached = (ok and math.isclose(value, objective, rel_tol=1e-6) for value, ok in states)
    return next((number for number, is_there in enumerate(reached) if is_there), None)


def solve(path, seed):
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder, "run")
        command = [sys.executable, "-m", "qwright", "solve", path, "--json", f"--seed={seed}"]
        printed, whole_seconds, megabytes = measure([*command, f"--out={run}"])
        result, launches = json.loads(printed), read_record(run).artifact("execution")
        outcomes = [json.loads(file.read_text())["evidence"] for file in run.glob("outputs/*.json")]
    row = {"verdict": result.get("verdict"), "whole_seconds": whole_seconds, "megabytes": megabytes}
    row |= {"seconds": launches["runs"][0]["seconds"], **result.get("quantum", {})}
    if outcomes:
        row["blocks_to_answer"] = blocks_to(outcomes[0]["objective"], outcomes[0]["trace"])
    return result.get("solution"), row


def control(model, arm, seed, seconds, best):
    search = Search(model, SearchOptions.of(StoredSettings(), seed=seed, seconds=seconds))
    sampler = make_sampler(arm, seed)
    for block in search:
        search.accept(block, None, *sampler.sample([block.cost], block.shots))
        value, feasible = search.best
        if feasible and model.sign * (value - best) <= 1e-7 * abs(best):
            break
    outcome = search.outcome()
    trace = outcome.trace.model_dump()
    return outcome.values, {"blocks_to_answer": blocks_to(outcome.objective, trace)}


def peer(path, arm, seed, seconds, best):
    model, began, row = read_model(path), time.monotonic(), {}
    try:
        if arm == "exact":
            reference = solve_exactly(model, seconds, insist=True)
            values, row = reference.values, {"solver": reference.solver}
        elif arm == "anneal":
            values = classical.anneal(model, seed, seconds, use_all_time=True)
        else:
            values, row = control(model, arm, seed, seconds, best)
    except QwrightError as error:
        values, row = None, {"refused": str(error)}
    return values and model.solution(values), row | {"seconds": time.monotonic() - began}


def read_rows(file):
    rows = map(json.loads, file.read_text().splitlines()) if file.exists() else []
    return {(row["model"], row["arm"], row["seed"]): row for row in rows}


def run_model(path, best, given):
    for arm in sorted({"qaoa", *given.arms}, key=ARMS.index):
        rows = read_rows(given.rows)
        if (path.name, arm, given.seed) in rows:
            continue
        if arm == "qaoa":
            solution, row = solve(path, given.seed)
        else:
            seconds = rows[path.name, "qaoa", given.seed]["seconds"]
            solution, row = peer(path, arm, given.seed, seconds, best)
        score = {"feasible": False, "objective": None, "gap": None}
        if solution is not None:
            command, text = [*shlex.split(given.scorer), path], json.dumps({"solution": solution})
            score = json.loads(subprocess.check_output(command, input=text, text=True))
        with given.rows.open("a") as file:
            file.write(
                json.dumps(row | score | {"model": path.name, "arm": arm, "seed": given.seed})
                + "\n"
            )
        print(path.name, arm, score["objective"], f"{row['seconds']:.0f} s", file=sys.stderr)


def gap_of(row):
    return math.inf if row["gap"] is None else row["gap"] * (row["gap"] > AT_BEST)


def shown(row):
    if row is None:
        return ""
    return (
        f"{row['objective']:.7g}" if row["feasible"] else "refused" if "refused" in row else "none"
    )


def report(best, rows, seed):
    names = [name for name in best if (name, "qaoa", seed) in rows]
    print(f"| Model | Best known | Start | {' | '.join(ARMS)} | Verdict | Blocks | s | MB |")
    print("|---" * (len(ARMS) + 7) + "|")
    for name in names:
        ours = rows[name, "qaoa", seed]
        start = f"{ours['start_objective']:.7g}" if ours.get("start_feasible") else "infeasible"
        values = [shown(rows.get((name, arm, seed))) for arm in ARMS]
        effort = [ours.get("blocks", 0), round(ours["seconds"]), round(ours["megabytes"])]
        cells = [name, f"{best[name]:.7g}", start, *values, ours["verdict"], *effort]
        print(f"| {' | '.join(map(str, cells))} |")
    for arm in ARMS:
        pairs = [
            (rows[n, "qaoa", seed], rows[n, arm, seed]) for n in names if (n, arm, seed) in rows
        ]
        gaps = [gap_of(theirs) for _, theirs in pairs]
        line = (
            f"{arm}: of {len(gaps)}, {sum(map(math.isfinite, gaps))} feasible, "
            f"{sum(gap <= 0.01 for gap in gaps)} within 1%, {gaps.count(0)} at the best known value"
        )
        if arm != "qaoa":
            line += f"; qaoa is better on {sum(gap_of(a) < gap_of(b) for a, b in pairs)}"
            line += f" and worse on {sum(gap_of(a) > gap_of(b) for a, b in pairs)}"
        ties = [
            [row.get("blocks_to_answer") for row in pair]
            for pair in pairs
            if gap_of(pair[0]) == gap_of(pair[1])
        ]
        if arm != "qaoa" and (ties := [(a, b) for a, b in ties if None not in (a, b)]):
            line += f"; in the ties it took fewer blocks on {sum(a < b for a, b in ties)}"
            line += f" and more on {sum(a > b for a, b in ties)}"
        print(line)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scorer", required=True, metavar="COMMAND")
    parser.add_argument("--only", nargs="+", default=[""], metavar="PART", help="of a file's name")
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=ARMS)
    parser.add_argument("--jobs", type=int, default=1, help="models at once")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rows", type=Path, default=Path(tempfile.gettempdir(), "models.jsonl"))
    given = parser.parse_args()
    known = json.loads((given.folder / "best.json").read_text())
    best = {name: known[name]["best"] for name in known if any(part in name for part in given.only)}
    classical.warm()
    warm()
    with ProcessPoolExecutor(given.jobs, mp_context=get_context("spawn")) as pool:
        for done in [pool.submit(run_model, given.folder / n, best[n], given) for n in best]:
            done.result()
    report(best, read_rows(given.rows), given.seed)


if __name__ == "__main__":
    main()
