"""The energy of H2 on noise models of IBM's Fez, Marrakesh and Kingston. No real device is used.

python benchmarks/fake_devices.py [MODULE.py]
"""

import argparse
import tempfile
import time
from importlib.resources import files
from pathlib import Path

import qwright

BACKENDS = ("aer", "FakeManilaV2", "FakeFez", "FakeMarrakesh", "FakeKingston")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    example = Path(str(files("qwright") / "examples" / "circuits" / "h2.py"))
    parser.add_argument("module", nargs="?", type=Path, default=example)
    module = parser.parse_args().module
    with tempfile.TemporaryDirectory() as scratch:
        run = Path(scratch, "check")
        qwright.circuit_check(module, task="h2", out=run)
        print("| Backend | Qubits | Mean absolute error (Ha) | Spread (Ha) | CPU seconds |")
        print("|---|---|---|---|---|")
        for backend in BACKENDS:
            began = time.process_time()
            result = qwright.circuit_deploy(run, backend=backend, out=Path(scratch, backend))
            print(
                f"| {backend} | {result.size.physical_qubits} | {result.mean_absolute_error:.5f} "
                f"| {result.spread:.5f} | {time.process_time() - began:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
