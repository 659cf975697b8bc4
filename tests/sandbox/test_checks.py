import pytest

from qwright.sandbox.checks import compile_check, static_check

ORDINARY = """
from __future__ import annotations
import argparse, json, re, sys
import numpy as np
import scipy.sparse
from collections import defaultdict
from pathlib import Path
from qiskit.circuit.library import RZZGate
from qwright import blocks
from qwright.model import Model, total

class Site:
    def __init__(self, input):
        self.open = input
        super().__init__()

def main(circuit, axis):
    pattern = re.compile(r"\\d+")
    getattr(circuit, "r" + axis)(0.1, 0)
    open = [Site(1).open, type(circuit).__name__, np.random.default_rng(1)]
    circuit.remove_final_measurements()
    json.dump(open, sys.stdout)

if __name__ == "__main__":
    sys.exit(main())
"""


def test_ordinary_code_passes():
    assert static_check(ORDINARY) == []


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("import subprocess", "subprocess"),
        ("import os.path as p", "os.path"),
        ("from urllib import request", "urllib.request"),
        ("from . import sibling", ".sibling"),
        ("from qwright.verify import reference", "qwright.verify.reference"),
        ("from qwright import solve", "qwright.solve"),
        ("import qwright.blocks; qwright.solve('m.lp')", "qwright.solve"),
        ("from qiskit import qpy", "qiskit.qpy"),
        ("from numpy import load", "numpy.load"),
        ("import numpy as np; np.save('a', 1)", "numpy.save"),
        ("import sys; sys.modules['x']", "sys.modules"),
        ("import random; random._os", "random._os"),
        ("open('a')", "open"),
        ("import pathlib; pathlib.Path('a').write_text('')", "write_text"),
        ("eval('1')", "eval"),
        ("run = exec", "exec"),
        ("__import__('math')", "__import__"),
        ("object.__subclasses__()", "__subclasses__"),
        ("getattr(print, '__globals__')", "__globals__"),
        ("def broken(:", "syntax error"),
        ("return 1", "syntax error"),
    ],
)
def test_a_breach_is_found_with_its_line_and_a_hint(line, named):
    (finding,) = static_check(f"x = 1\n{line}\n")
    assert finding.line == 2
    assert named in finding.message
    assert finding.hint


def test_code_with_inputs_may_read_but_not_write():
    assert static_check("open('a.txt').read(); open('x', mode='rb')", may_read=False)
    assert not static_check("open('a.txt').read(); open('x', mode='rb')", may_read=True)
    assert static_check("open('a.txt', 'w')", may_read=True)


@pytest.mark.parametrize("source", ["\0", "(" * 5000, "#" * 2_000_000], ids=len)
def test_text_that_is_no_program_gets_a_finding(source):
    assert len(static_check(source)) == 1


def test_the_compile_check_tries_imports_and_runs_nothing_else():
    source = (
        "raise SystemExit\nfrom math import nothing\nimport numpy.missing\n"
        "try:\n    from math import optional\nexcept ImportError:\n    pass"
    )
    first, second = compile_check(source)
    assert (first.line, second.line) == (2, 3)
    assert "cannot import name 'nothing'" in first.message
    assert "/" not in second.message
