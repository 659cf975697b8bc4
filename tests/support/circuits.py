"""Circuit modules written from a few lines, and judged without starting a sandbox."""

import functools
import json
import textwrap
import types

from qwright.circuits.assessment import judge
from qwright.circuits.inspector import describe
from qwright.circuits.interface import Description
from qwright.circuits.protocol import Protocol
from qwright.circuits.tasks import TASK
from qwright.workflows.circuit.inputs import load_task

PROTOCOL = Protocol.load("full")
HEADER = """\
import numpy as np
from math import pi
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, transpile
from qiskit.circuit import Gate, Parameter, ParameterVector
from qiskit.circuit.library import *
from qiskit.quantum_info import Clifford, SparsePauliOp
gamma, beta, theta = Parameter("gamma"), Parameter("beta"), Parameter("theta")
t = ParameterVector("t", 12)
"""


@functools.cache
def named_task(name):
    return load_task(name, None, None)[0]


def task_of(**fields):
    return TASK.validate_python(fields)


def module(task, body, declarations=""):
    """A module with the right declarations for a task; `body` fills the circuit `qc`."""
    problem = {"num_qubits": task.qubits or task.features}
    if task.application == "qaoa":
        problem |= {"edges": [edge[:2] for edge in task.edges], "p": task.p}
    if task.application == "qsvm":
        problem["num_features"] = task.features
    lines = textwrap.indent(textwrap.dedent(body).strip(), "    ")
    return (
        f"{HEADER}APPLICATION = {task.application!r}\nPROBLEM = {problem}\nSEED = 42\n"
        f"n, edges = PROBLEM['num_qubits'], PROBLEM.get('edges')\nx = ParameterVector('x', n)\n"
        f"def build_circuit():\n    qc = QuantumCircuit(n)\n{lines}\n    return qc\n"
        f"{declarations}\n"
    )


def described(source):
    namespace = types.ModuleType("candidate")
    exec(source, namespace.__dict__)
    plain = json.loads(json.dumps(describe(namespace, PROTOCOL.limits.operations)))
    return Description.model_validate(plain)


def judged(task, body, declarations="", protocol=PROTOCOL):
    return judge(described(module(task, body, declarations)), task, protocol)


def clauses(assessment):
    """The broken clauses, without their group's name."""
    return {diagnostic.clause.partition(".")[2] for diagnostic in assessment.diagnostics}
