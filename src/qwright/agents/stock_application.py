"""The application that the built-in rules write around a model builder."""

import ast
import re
import textwrap
from pathlib import Path
from string import Template

from qwright import blocks, model

_TEMPLATE = Path(__file__).with_name("templates") / "application.py.txt"

# For `solve`: the model is the data, so the application serves tomorrow's model file too.
MODEL_FILE_BUILDER = '''\
def build_model(model):
    """The LP or JSON file already states the objective and the constraints."""
    return model
'''


def stock_application(understood: list[str], builder: str, about_tests: bool) -> str:
    pairs = "zip(model.names, values)"
    files = "model" if builder == MODEL_FILE_BUILDER else "data"
    wording = {
        "title": "Select tests" if about_tests else "Solve a model",
        "loader": "suite" if about_tests else files,
        "key": "selected" if about_tests else "solution",
        "decoded": f"[test for test, runs in {pairs} if runs]" if about_tests else f"dict({pairs})",
    }
    if "return selection_model(" in builder:
        wording["decoded"] = "model.selected(values)"
    # A model-written builder begins with its own imports.
    imports = _imports(builder if builder.startswith("def ") else "")
    step = re.sub(r"(?m)^(?=def build_model\b)", "@blocks.step\n", builder.strip())
    return Template(_TEMPLATE.read_text("utf-8")).substitute(
        wording, understood=_comment(understood), imports=imports, builder=step
    )


def _comment(sentences: list[str]) -> str:
    # Users' words may hold anything, and only a line break can end a comment.
    plain = ("".join(c if c.isprintable() else " " for c in sentence) for sentence in sentences)
    wrapper = textwrap.TextWrapper(100, initial_indent="# ", subsequent_indent="#   ")
    return "\n".join(map(wrapper.fill, plain))


def _imports(builder: str) -> str:
    used = {node.id for node in ast.walk(ast.parse(builder)) if isinstance(node, ast.Name)}
    rounding = sorted(used & {"ceil", "floor"})
    standard = [f"from math import {', '.join(rounding)}", ""] if rounding else []
    ours = {
        "qwright": ["blocks"],
        "qwright.blocks": sorted(used.intersection(blocks.API["builders"])),
        "qwright.model": sorted(used.intersection(model.__all__)),
    }
    lines = [f"from {module} import {', '.join(names)}" for module, names in ours.items() if names]
    return "\n".join([*standard, "from qiskit import QuantumCircuit", "", *lines])
