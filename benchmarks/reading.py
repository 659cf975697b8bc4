"""Time and memory to read large suites, beside each format's own library.

    python benchmarks/reading.py [--scale 1.0] [--keep FOLDER]

The peers only parse: they neither check, nor join, nor build a matrix.
"""

import argparse
import json
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
from coverage import CoverageData
from coverage.numbits import nums_to_numbits

FILES, LINES, FILES_A_TEST, LINES_A_FILE = 200, 500, 10, 25
OURS = (
    "import qwright.suites.readers.join; from qwright.suites.readers import read_suite",
    "read_suite([path])",
)
PEERS = {
    "tests.csv": ("import csv", "list(csv.DictReader(open(path)))"),
    "junit.xml": ("from defusedxml import ElementTree", "ElementTree.parse(path)"),
    "coverage.json": ("import json", "json.load(open(path))"),
    "coverage.db": (
        "import coverage",
        "d = coverage.CoverageData(path); d.read()\n"
        "[d.contexts_by_lineno(file) for file in d.measured_files()]",
    ),
}
# VmHWM, unlike ru_maxrss, does not inherit the parent's peak.
MEASURE = """
import re, sys, time
path = sys.argv[1]
{0}
began = time.process_time()
{1}
print(time.process_time() - began)
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def write_files(folder: Path, rows: int, tests: int) -> None:
    chance = np.random.default_rng(0)
    ids = [f"tests/test_{n // 100}.py::test_case[{n}]" for n in range(rows)]
    times, rates = chance.lognormal(size=rows).round(3), chance.beta(0.2, 5, rows).round(4)
    table = "".join(f"{row[0]},{row[1]},{row[2]}\n" for row in zip(ids, times, rates, strict=True))
    (folder / "tests.csv").write_text("id,time,rate\n" + table)
    cases = "".join(
        f'<testcase classname="tests.test_{n // 100}" name="test_case[{n}]" time="{times[n]}"/>'
        for n in range(rows)
    )
    (folder / "junit.xml").write_text(f'<testsuite name="pytest">{cases}</testsuite>')
    spans = [
        (test, int(file), int(chance.integers(1, LINES - LINES_A_FILE)))
        for test in range(tests)
        for file in chance.choice(FILES, FILES_A_TEST, replace=False)
    ]
    covered = {test: [] for test in ids[:tests]}
    for test, file, start in spans:
        covered[ids[test]] += [f"src/m{file}.py:{start + n}" for n in range(LINES_A_FILE)]
    (folder / "coverage.json").write_text(json.dumps(covered))
    empty = CoverageData(folder / "coverage.db")
    empty.add_lines({})
    empty.close()
    with closing(sqlite3.connect(folder / "coverage.db")) as database, database:
        insert = database.executemany
        insert("insert into file values (?, ?)", [(n, f"src/m{n}.py") for n in range(FILES)])
        insert("insert into context values (?, ?)", enumerate(f"{t}|run" for t in ids[:tests]))
        bits = ((f, t, nums_to_numbits(range(s, s + LINES_A_FILE))) for t, f, s in spans)
        insert("insert into line_bits values (?, ?, ?)", bits)


def measure(code: tuple[str, str], path: Path) -> tuple[float, float]:
    printed = subprocess.check_output([sys.executable, "-c", MEASURE.format(*code), path])
    seconds, kilobytes = map(float, printed.split())
    return seconds, kilobytes / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--keep", type=Path, help="a new folder to leave the files in")
    options = parser.parse_args()
    rows, tests = int(55_000 * options.scale), int(20_000 * options.scale)
    entries = tests * FILES_A_TEST * LINES_A_FILE
    print(f"{rows:,} rows; coverage of {tests:,} tests, {entries:,} entries")
    print(
        "| File | CPU s | Peak MB | Peer's CPU s | Peer's MB | Ratio |\n|---|---|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        write_files(folder, rows, tests)
        for name, peer in PEERS.items():
            (ours, memory), (theirs, room) = (measure(code, folder / name) for code in (OURS, peer))
            figures = f"{ours:.2f} | {memory:.0f} | {theirs:.2f} | {room:.0f} | {ours / theirs:.1f}"
            print(f"| {name} | {figures} |")


if __name__ == "__main__":
    main()
