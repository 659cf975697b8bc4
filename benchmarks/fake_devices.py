"""The energy of H2 on noise models of IBM's devices, raw and with readout mitigation.

No real device is used.

python benchmarks/fake_devices.py [--repeats N] [MODULE.py]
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
    parser.add_argument("--repeats", type=int, default=50, help="jobs of 1,024 shots a circuit")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run = Path(scratch, "check")
        qwright.circuit_check(arguments.module, task="h2", out=run)
        print("| Backend | Qubits | Mean absolute error (Ha) | Mitigated | Spread | CPU seconds |")
        print("|---|---|---|---|---|---|")
        for backend in BACKENDS:
            began, out = time.process_time(), Path(scratch, backend)
            result = qwright.circuit_deploy(
                run, backend=backend, repeats=arguments.repeats, mitigate=True, out=out
            )
            print(
                f"| {backend} | {result.size.physical_qubits} | {result.mean_absolute_error:.5f} "
                f"| {result.mitigated_error:.5f} | {result.spread:.5f} "
                f"| {time.process_time() - began:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
