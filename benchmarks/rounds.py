"""Requirements solved on a fake device with its noise: gap, jobs, lowest fidelity and wall time.

    python benchmarks/rounds.py DATA [--backend fake_fez] [--only NAME...] [--cold NAME]

DATA holds requirements/reference.json and suites/. The last two rows begin from a cold start: one
on the device, and one with uniform shots in the very same rounds of blocks.
"""

import argparse
import tempfile
import time
from pathlib import Path

import qwright
from qwright.bench.requirements import read_benchmarks
from qwright.device.backends import resolve_backend
from qwright.device.calibration import Device
from qwright.settings import load_settings
from qwright.solver.options import SearchOptions
from qwright.solver.planning import fit_options
from qwright.solver.samplers import drive, make_sampler
from qwright.solver.search import Search
from qwright.suites.model import build_model

NAMES = ["paintcontrol-tcs", "gsdtsr-tcs", "grep-tcs", "flex-tcm"]


def gap(benchmark, objective, feasible):
    percent = benchmark.percent_worse(objective, benchmark.entry.best) if feasible else None
    return "infeasible" if percent is None else f"{percent:.3f}%"


def on_device(data, benchmark, **settings):
    began, files = time.perf_counter(), [data / file for file in benchmark.entry.data]
    with tempfile.TemporaryDirectory() as folder:
        text = data / "requirements" / f"{benchmark.name}.txt"
        result = qwright.run(text, data=files, out=f"{folder}/run", **settings)
    work, seconds = result.quantum, time.perf_counter() - began
    start = gap(benchmark, work.start_objective, work.start_feasible)
    print(
        f"{benchmark.name:18} {work.start:10} start {start:>10}  "
        f"end {gap(benchmark, result.objective, result.accepted):>10}  {result.verdict:13} "
        f"{work.jobs:2} jobs  {work.blocks:3} blocks of {work.max_qubits} qubits  "
        f"fidelity {work.fidelity or 1:.2f}  {seconds:3.0f} s  {work.stopped_by}",
        flush=True,
    )


def uniformly(benchmark, backend, seed):
    options = SearchOptions.of(load_settings(start="cold", seed=seed))
    options = fit_options(options, Device.of(resolve_backend(backend)), ".rounds(", None)
    search = Search(build_model(benchmark.entry.meaning, benchmark.suite), options)
    found = drive(search, make_sampler("uniform", seed))
    ended, blocks = gap(benchmark, found.objective, found.feasible), len(found.trace.blocks)
    print(f"{benchmark.name:18} cold, with uniform shots:    end {ended:>10}  {blocks} blocks")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--backend", default="fake_fez")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="*", default=NAMES)
    parser.add_argument("--cold", nargs="*", default=NAMES[:1])
    given = parser.parse_args()
    benchmarks = read_benchmarks(given.data)
    settings = {"backend": given.backend, "seed": given.seed}
    for name in given.only:
        on_device(given.data, benchmarks[name], **settings)
    for name in given.cold:
        on_device(given.data, benchmarks[name], start="cold", **settings)
        uniformly(benchmarks[name], given.backend, given.seed)


if __name__ == "__main__":
    main()
