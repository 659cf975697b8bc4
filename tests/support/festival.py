"""Scripted replies for the bundled festival example, written by hand."""

import copy


def _instance(budget, acts, shared, needs):
    acts = [{"id": name, "fee": fee, "tickets": tickets} for name, fee, tickets in acts]
    return {"budget": budget, "acts": acts, "shared": shared, "needs": needs}


_CASES = {
    "layout": {
        "fields": {
            "budget": "number",
            "acts": "[{id, fee, tickets}]",
            "shared": "[[act, act, fans]], each pair once",
            "needs": "[[act, the act that it needs]]",
        },
        "solution": "sorted list of booked acts",
    },
    "cases": [
        {
            "title": "Last spring",
            "instance": _instance(
                10,
                [("Aster", 4, 520), ("Brill", 3, 410), ("Coda", 5, 600), ("Dune", 2, 230)],
                [["Aster", "Coda", 180], ["Brill", "Dune", 40]],
                [["Dune", "Brill"]],
            ),
            "value": 1200,
            "solutions": [["Brill", "Coda", "Dune"]],
        },
        {
            "title": "The harbour weekend",
            "instance": _instance(
                7,
                [("Echo", 4, 700), ("Fern", 3, 450), ("Gale", 3, 480), ("Hum", 1, 150)],
                [["Echo", "Gale", 90]],
                [["Hum", "Fern"]],
            ),
            "value": 1150,
            "solutions": [["Echo", "Fern"]],
        },
        {
            "title": "A winter evening",
            "instance": _instance(
                5,
                [("Iris", 4, 640), ("Jet", 1, 275), ("Kite", 3, 305), ("Lark", 1, 35)],
                [],
                [["Jet", "Kite"]],
            ),
            "value": 675,
            "solutions": [["Iris", "Lark"]],
        },
    ],
}
TASK = {
    "decisions": ["which acts to book"],
    "sense": "maximize",
    "objective": "tickets less shared fans",
    "constraints": [{"text": "fees within budget"}, {"text": "an act needs its lender"}],
}
FORMULATION = {
    "title": "Festival line-up",
    "variables": [{"name": "x[a]", "domain": "binary", "meaning": "Act a is booked."}],
    "sense": "maximize",
    "objective": "Σ_a tickets[a]·x[a] − Σ_(a,b) fans[a,b]·x[a]·x[b]",
    "constraints": [
        {"name": "budget", "formula": "Σ_a fee[a]·x[a] ≤ budget"},
        {"name": "needs", "formula": "∀ (a,b) in needs: x[a] ≤ x[b]"},
    ],
}
SOURCE = """\
from qwright.model import Model, total


def build_model(instance):
    m = Model()
    acts = instance["acts"]
    x = {act["id"]: m.binary(f"x[{act['id']}]") for act in acts}
    m.require(total(act["fee"] * x[act["id"]] for act in acts) <= instance["budget"], "budget")
    for act, lender in instance["needs"]:
        m.implies(x[act], x[lender], "needs")
    shared = total(fans * x[a] * x[b] for a, b, fans in instance["shared"])
    m.maximize(total(act["tickets"] * x[act["id"]] for act in acts) - shared)
    return m


def read_solution(instance, values):
    return sorted(act["id"] for act in instance["acts"] if values[f"x[{act['id']}]"])
"""
PASS = {"faults": []}
PROSE = {"summary": "Each act is a yes or a no.", "explanations": {"budget": "Money is short."}}


def cases():
    return copy.deepcopy(_CASES)


def fenced(source):
    return f"```python\n{source}```"


def replies(**changed):
    """Each role's replies for a run that is right first time."""
    right = {
        "debugger": [cases()],
        "parse": [TASK],
        "judge": [PASS] * 4,
        "formulizer": [FORMULATION],
        "coder": [fenced(SOURCE)],
        "writer": [PROSE],
    }
    return right | changed
