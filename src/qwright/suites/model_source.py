"""A requirement as the source of an application's own `build_model`."""

import ast
import keyword
import re

from qwright.suites.model import INCLUSIVE, named_limits
from qwright.suites.requirement import COUNT, Constraint, Requirement, Term
from qwright.suites.suite import Suite, TimeUnit
from qwright.suites.totals import is_counted, rule_name

# Where each name that the source may use is defined.
NAMES = {
    "ceil": "math",
    "floor": "math",
    "Model": "qwright.model",
    "covered": "qwright.model",
    "dot": "qwright.model",
    "square": "qwright.model",
    "total": "qwright.model",
    "excluded_tests": "qwright.suites.grounding",
    "required_tests": "qwright.suites.grounding",
    "just_over": "qwright.suites.model",
    "just_under": "qwright.suites.model",
    "suite_total": "qwright.suites.totals",
}
_TAKEN = {*NAMES, "model", "run", "suite", "test", "ruled_out", "always", "never", "round", "float"}
_WIDTH = 100


def model_source(requirement: Requirement, suite: Suite, time_unit: TimeUnit | None = None) -> str:
    """The text of `def build_model(suite)`, for this requirement on any data with these columns."""
    names = _identifiers(requirement.quantities)
    variables = ["model = Model()", "run = model.binaries(suite.ids)  # 1 where the test runs"]
    variables += [f"{name} = {_sum(of, suite)}" for of, name in names.items()]
    variables += [
        f"full_{names[of]} = suite_total(suite, {of!r})" for of in requirement.shared_quantities
    ]
    limits = [
        f"model.require({_comparison(limit, names[limit.of], suite)}, name={label!r})"
        for label, limit in named_limits(requirement, suite, time_unit).items()
    ]
    rules = limits + _single_tests(requirement, suite, time_unit)
    lines = ['"""The requirement as a model, with one binary variable a test."""', *variables]
    lines += ["", *_objective(requirement, names), *rules, "return model"]
    return "def build_model(suite):\n" + "".join(f"    {x}\n" if x else "\n" for x in lines)


def imports_of(source: str) -> dict[str, list[str]]:
    """The names that a text from `model_source` needs, by the module that defines them."""
    used = {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}
    modules: dict[str, list[str]] = {}
    for name, module in NAMES.items():
        if name in used:
            modules.setdefault(module, []).append(name)
    return modules


def _identifiers(quantities: list[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for of in quantities:
        name = "_".join(re.findall("[a-z0-9]+", of.lower()))[:30] or "column"
        if name[0].isdigit() or name.startswith("full_"):
            name = f"sum_{name}"
        while name in _TAKEN or keyword.iskeyword(name) or name in names.values():
            name += "_"
        names[of] = name
    return names


def _sum(of: str, suite: Suite) -> str:
    if of == COUNT:
        return "total(run)"
    if of in suite.coverages:
        return f"covered(suite.coverages[{of!r}].matrix, run)"
    return f"dot(suite.column({of!r}), run)"


def _objective(requirement: Requirement, names: dict[str, str]) -> list[str]:
    parts = [_term(term, names[term.of], requirement) for term in requirement.terms]
    parts[0] = parts[0].removeprefix("+ ")
    call = "model.maximize(" if requirement.maximizes else "model.minimize("
    line = f"{call}{' '.join(parts)})"
    return [line] if len(line) + 4 <= _WIDTH else [call, *(f"    {part}" for part in parts), ")"]


def _term(term: Term, name: str, requirement: Requirement) -> str:
    factor = "" if term.weight == 1 else f"{_number(term.weight)} * "
    if requirement.form == "totals":
        return f"{'+' if term.sense == requirement.terms[0].sense else '-'} {factor}{name}"
    distance = f"{name} / full_{name}" if term.sense == "min" else f"1 - {name} / full_{name}"
    if requirement.form == "squared_shares":
        return f"+ {factor}square({distance})"
    return f"+ {factor}({distance})" if factor else f"+ {distance}"


def _comparison(limit: Constraint, name: str, suite: Suite) -> str:
    op, amount = limit.op, _number(limit.value)
    if limit.relative:
        amount = f"full_{name}" if limit.value == 1 else f"{amount} * full_{name}"
    if not is_counted(suite, limit.of):
        amount = {"<": f"just_under({amount})", ">": f"just_over({amount})"}.get(op, amount)
    elif limit.value.is_integer():
        amount += {"<": " - 1", ">": " + 1"}.get(op, "")
    else:
        # 0.29 * 100 is a hair under 29, which floor alone would turn into 28.
        near = f"round({amount}, 9)" if limit.relative else amount
        amount = {
            "<=": f"floor({near})",
            ">=": f"ceil({near})",
            "<": f"ceil({near}) - 1",
            ">": f"floor({near}) + 1",
            "==": near,
        }[op]
    return f"{name} {INCLUSIVE[op]} {amount}"


def _single_tests(requirement: Requirement, suite: Suite, time_unit: TimeUnit | None) -> list[str]:
    lines = []
    for label, rule in {rule_name(r, suite, time_unit): r for r in requirement.each_test}.items():
        opposite = {"<=": ">", "<": ">=", "==": "!=", ">": "<=", ">=": "<"}[rule.op]
        lines += [
            f"ruled_out = suite.column({rule.of!r}) {opposite} {_number(rule.value)}",
            "if ruled_out.any():",
            f"    model.require(dot(ruled_out.astype(float), run) <= 0, name={label!r})",
        ]
    for word, ids, find, fixed in [
        ("always", requirement.include, "required_tests", ">= 1"),
        ("never", requirement.exclude, "excluded_tests", "<= 0"),
    ]:
        if ids:
            lines += _assignment(word, list(dict.fromkeys(ids)))
            lines.append(f"for test in {find}(suite, {word}):")
            label = f"{word} run {{suite.ids[test]}}"
            lines.append(f"    model.require(run[test] {fixed}, name=f'{label}')")
    return lines


def _assignment(name: str, ids: list[str]) -> list[str]:
    line = f"{name} = {ids!r}"
    return (
        [line] if len(line) + 4 <= _WIDTH else [f"{name} = [", *(f"    {i!r}," for i in ids), "]"]
    )


def _number(value: float) -> str:
    """The shortest text that gives this very float."""
    if value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if len(repr(value)) > 12 and 1e-3 < value < 1 and 1 / round(1 / value) == value:
        return f"1 / {round(1 / value)}"
    return repr(value)
