import pytest
from support.scripted import script

from qwright.agents.debugger import Cases, read_cases
from qwright.agents.loop import Agents


@pytest.mark.parametrize(
    ("note", "requests"),
    [
        ("A graph has 2 to 5 nodes.", 1),
        ("The larger graph has 4 edges.", 1),
        ("The optimum of the larger graph is 5.", 2),
        ("The third graph gives 17.", 2),
    ],
)
def test_a_size_may_equal_an_answer(note, requests, ask, monkeypatch):
    path = {"edges": [list(pair) for pair in ("ab", "bc", "cd", "de")]}
    cases = [{"instance": {"edges": [["a", "b"]]}, "value": 17}]
    cases += [{"instance": path, "value": value} for value in (4, 5)]
    layout = {"fields": {"edges": "pairs of nodes"}}
    replies = [{"layout": layout | {"notes": notes}, "cases": cases} for notes in ([note], [])]
    model = script(monkeypatch, debugger=replies)
    with ask.open(model=model.name) as run:
        agents = Agents(run)
        run.stage("debugger", Cases, lambda: read_cases(agents, "Cut it.", "Cases.", 2))
    assert len(model.requests) == requests
