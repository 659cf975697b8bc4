import json
import subprocess
import sys
from itertools import product

import numpy as np
import pytest

from qwright.compiler.builder import builder_source
from qwright.errors import InputError

SOURCE = """
from qwright.model import Model, dot

def build_model(instance):
    m = Model()
    chosen = m.one_hot(instance) if len(instance) < 9 else m.binaries(instance)
    m.maximize(dot(instance.values(), chosen))
    return m

def read_solution(instance, values):
    return [name for name in instance if values[name]]
"""


@pytest.fixture
def builder():
    namespace = {"__name__": "builder"}
    exec(builder_source(SOURCE), namespace)
    return namespace


@pytest.mark.parametrize("instance", [{"tea": 2, "jam": 7}, {"a": 3, "b": -1, "jam": 7.5}])
def test_the_builder_serves_any_instance(builder, instance):
    matrix, offset = builder["build_qubo"](instance)
    best = min(map(np.array, product((0, 1), repeat=len(matrix))), key=lambda x: x @ matrix @ x)
    assert best @ matrix @ best + offset == -instance["jam"]
    assert builder["decode"](instance, best) == ["jam"]


def test_a_huge_dense_matrix_is_refused(builder):
    with pytest.raises(InputError, match=r"3\.2 GB"):
        builder["build_qubo"](dict.fromkeys(map(str, range(20_000)), 1))


def test_the_builder_runs_as_a_script(tmp_path):
    (tmp_path / "builder.py").write_text(builder_source(SOURCE))
    (tmp_path / "case.json").write_text('{"tea": 1}')
    printed = json.loads(subprocess.check_output([sys.executable, "builder.py", "case.json"]))
    assert printed["Q"][0][0] + printed["offset"] == -1
