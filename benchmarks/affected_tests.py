"""The pytest plugin on Jinja, Werkzeug and Mistune, with seeded faults. Linux only.

    python benchmarks/affected_tests.py WORK_FOLDER STAGE... [--seed N]

  faults  Seeds faults until the whole suites have caught enough. The other stages build on it.
  derive  For each fault, what `--qwright-affected` and three selections of a tenth of the time
          would catch, judged by the tests that failed in the whole run.
  run     For each fault, real runs of `--qwright-affected` and of testmon, one after the other.
  costs   The size of the install, pytest's start, and recording beside pytest-cov with contexts.

Every row is saved in the work folder as it comes, and a stage that was stopped carries on.
"""

import argparse
import json
import random
import shutil
import subprocess
import time
from functools import partial
from pathlib import Path
from statistics import mean, median

from seeded_faults import KINDS, NO_PEERS, caught_faults, prepare

from qwright.pytest_plugin.changes import find_reach, reasons
from qwright.pytest_plugin.recording import Recording
from qwright.suites.model import build_model
from qwright.suites.readers.join import join
from qwright.suites.readers.recognize import read_sources
from qwright.suites.readers.recorded import with_recordings
from qwright.suites.requirement import Constraint, Requirement, Term
from qwright.suites.selection import arrange
from qwright.suites.totals import total_of
from qwright.verify.reference import solve_exactly

SHARE = 0.1
FOR_THE_CHANGE = Requirement(
    terms=[Term(of="change", sense="max")],
    constraints=[Constraint(of="time", op="<=", value=SHARE, relative=True)],
)
SOLVER_SECONDS = 5
DRAWS = 20
# testmon 2.2.0 crashes on this test of Jinja, which runs a template whose name has no suffix.
FOR_TESTMON = (
    "--deselect=tests/test_loader.py::TestLoaders::test_filesystem_loader_overlapping_names"
)


def rows_of(stage, measure, project, seed):
    """A row for each fault, measured unless it is saved already."""
    log = project.work / f"{project.name}-{stage}-{seed}.jsonl"
    rows = list(map(json.loads, log.read_text().splitlines())) if log.exists() else []
    if waiting := list(caught_faults(project, seed))[len(rows) :]:
        measure_one = measure(project)
    for fault in waiting:
        with project.seeded(fault):
            rows.append({key: fault[key] for key in ("kind", "file", "line")} | measure_one(fault))
        with log.open("a") as file:
            print(json.dumps(rows[-1]), file=file)
    return [{"project": project.name, **row} for row in rows]


def record(project, *, true_times):
    folder = project.root / ".qwright"
    shutil.rmtree(folder, ignore_errors=True)
    for options in [[], ["--qwright-untraced"]][: 1 + true_times]:
        assert project.pytest(f"--qwright-record={folder}", *options).status == 0, project.printed
    return folder


def deriving(project):
    sources = read_sources([record(project, true_times=True)])
    joined, [recording] = join(sources), sources.recordings.values()

    def measure(fault):
        suite, failed = with_recordings(joined, sources.recordings), set(fault["failed"])
        whole = total_of(suite, "time", suite.ids)
        affected = suite.rows.keys() & reasons(find_reach(recording, project.root)[0])
        values = solve_exactly(build_model(FOR_THE_CHANGE, suite), SOLVER_SECONDS).values
        chosen = arrange(FOR_THE_CHANGE, suite, values, None).tests if values else []
        times = dict(zip(suite.ids, suite.column("time"), strict=True))
        # The peers are not charged for shared fixtures.
        catches = partial(_catches, times, SHARE * whole, failed)
        draw = random.Random(0).sample
        return {
            "affected share of time": total_of(suite, "time", list(affected)) / whole,
            "affected has every failure": failed <= affected,
            "affected": not failed.isdisjoint(affected),
            "for the change": not failed.isdisjoint(chosen),
            "fastest affected first": catches(sorted(affected, key=lambda t: (times[t], t))),
            "random affected": mean(
                catches(draw(sorted(affected), len(affected))) for _ in range(DRAWS)
            ),
            "random": mean(catches(draw(suite.ids, len(suite.ids))) for _ in range(DRAWS)),
        }

    return measure


def _catches(times, budget, failed, order):
    """Whether taking each test in turn, if it still fits, takes a failing one."""
    for test in order:
        if times[test] <= budget:
            if test in failed:
                return True
            budget -= times[test]
    return False


def running(project):
    folder, database = record(project, true_times=False), project.work / f"{project.name}.testmon"
    for file in project.work.glob(f"{database.name}*"):
        file.unlink()
    assert project.pytest("--testmon-noselect", FOR_TESTMON).status == 0, project.printed
    files = {file: file.read_bytes() for file in project.work.glob(f"{database.name}*")}
    # By default testmon also updates its data, under tracing. Qwright does that only at night.
    methods = {
        "qwright": [f"--qwright-affected={folder}"],
        "testmon": ["--testmon", "--testmon-forceselect", FOR_TESTMON],
        "testmon, not updating": ["--testmon-nocollect", "--testmon-forceselect", FOR_TESTMON],
    }

    def measure(fault):
        row = {}
        # Whichever method came first would pay for compiling the faulty file.
        file = project.root / fault["file"]
        if file.suffix == ".py":
            subprocess.run([project.work / "env/bin/python", "-m", "py_compile", file], check=True)
        for name, options in methods.items():
            for stale in project.work.glob(f"{database.name}*"):
                stale.unlink()
            for file, content in files.items():
                file.write_bytes(content)
            ran = project.pytest(*options)
            row[f"{name}: caught"] = not set(ran.failed).isdisjoint(fault["failed"])
            row |= {
                f"{name}: tests": ran.count,
                f"{name}: s": ran.seconds,
                f"{name}: CPU s": ran.cpu,
            }
        return row

    return measure


def costs(projects):
    work = projects[0].work
    [packages] = work.glob("env/lib/*/site-packages")
    for name in ("pytest_qwright", "coverage"):
        size = sum(file.stat().st_size for file in (packages / name).rglob("*") if file.is_file())
        print(f"{name}: {size / 1e6:.2f} MB installed")
    (work / "empty").mkdir(exist_ok=True)
    starts = {"with": [], "without": []}
    for name in list(starts) * 15:
        options, began = ["-p", "no:qwright"] * (name == "without"), time.perf_counter()
        subprocess.run([work / "env/bin/pytest", *options], cwd=work / "empty", capture_output=True)
        starts[name].append(time.perf_counter() - began)
    print({f"start {name} the plugin, ms": round(1000 * min(s)) for name, s in starts.items()})
    methods = {
        "plain": NO_PEERS,
        "pytest-cov": ["--cov=src", "--cov-context=test", "--cov-report="],
        "qwright": [f"--qwright-record={work / 'recording'}"],
    }
    for project in projects:
        runs = [{name: project.pytest(*o) for name, o in methods.items()} for _ in range(2)]
        for name in methods:
            best = min((each[name] for each in runs), key=lambda ran: ran.seconds)
            print(f"{project.name}, {name}: {best.seconds:.1f} s, {best.cpu:.1f} CPU s")
        project.pytest(*methods["qwright"], "--qwright-untraced")
        tests = Recording.load(work / "recording").tests.values()
        traced, plain = (sum(test.runs[at].seconds for test in tests) for at in (-2, -1))
        print(f"{project.name}: corrected times are {traced / plain:.2f} times the untraced ones")


def summarize(rows):
    """Catches are summed, and all else is given as a median."""
    groups = {"all": rows}
    for key, names in (("project", dict.fromkeys(row["project"] for row in rows)), ("kind", KINDS)):
        groups |= {name: [row for row in rows if row[key] == name] for name in names}
    print(f"{'':34}" + "".join(f"{name:>10}" for name in groups))
    print(f"{'faults':34}" + "".join(f"{len(each):>10}" for each in groups.values()))
    for column in list(rows[0])[4:]:
        figure = median if column.endswith((" s", "tests", "time")) else sum
        figures = (figure([row[column] for row in each] or [0]) for each in groups.values())
        print(f"{column:34}" + "".join(f"{value:>10.4g}" for value in figures))


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("stages", nargs="+", choices=["faults", "derive", "run", "costs"])
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    projects, seed = prepare(arguments.work.absolute()), arguments.seed
    for stage in arguments.stages:
        if stage == "faults":
            print({project.name: len(list(caught_faults(project, seed))) for project in projects})
        elif stage == "costs":
            costs(projects)
        else:
            measure = deriving if stage == "derive" else running
            summarize([row for each in projects for row in rows_of(stage, measure, each, seed)])


if __name__ == "__main__":
    main()
