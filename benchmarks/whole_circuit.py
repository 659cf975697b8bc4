"""A model as one circuit on a fake device: its samples beside the prediction and random bits.

python benchmarks/whole_circuit.py MODEL [--backend NAME] [--layers P ...]
"""

import argparse
import tempfile
from pathlib import Path

import qwright


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--backend", default="fake_fez")
    parser.add_argument("--layers", type=int, nargs="+", default=[1])
    parser.add_argument("--shots", type=int, default=1024)
    arguments = parser.parse_args()
    for layers in arguments.layers:
        with tempfile.TemporaryDirectory() as out:
            result = qwright.solve(
                arguments.model,
                decompose="none",
                backend=arguments.backend,
                layers=layers,
                shots=arguments.shots,
                out=out,
            )
        for label, text in result.summary():
            if label not in ("Understood", "Solution"):
                print(f"{label}: {text}", flush=True)


if __name__ == "__main__":
    main()
