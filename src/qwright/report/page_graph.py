"""Lays out the application's blueprint as a graph, with its data flowing left to right."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, ClassVar


@dataclass
class Node:
    name: str
    kind: str
    does: str
    x: int
    y: int


@dataclass
class Graph:
    node_width: ClassVar = 132
    node_height: ClassVar = 42

    nodes: list[Node]
    edges: list[tuple[Node, Node]]


def draw_graph(blueprint: dict[str, Any]) -> Graph | None:
    """Each step stands one column to the right of the last step that feeds it."""
    steps = {step["name"]: step for step in blueprint.get("nodes", [])}
    edges = [(a, b) for a, b in blueprint.get("edges", []) if a in steps and b in steps]
    if not steps:
        return None
    column = dict.fromkeys(steps, 0)
    for _ in steps:
        for source, target in edges:
            column[target] = min(max(column[target], column[source] + 1), len(steps))
    filled: Counter[int] = Counter()
    nodes = {}
    for name, step in steps.items():
        x = 2 + column[name] * (Graph.node_width + 36)
        y = 26 + filled[column[name]] * (Graph.node_height + 14)
        nodes[name] = Node(name, step["kind"], step["does"], x, y)
        filled[column[name]] += 1
    return Graph(list(nodes.values()), [(nodes[a], nodes[b]) for a, b in edges])
