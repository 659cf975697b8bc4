"""Small questions about Python's syntax tree."""

from __future__ import annotations

import ast
from collections.abc import Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)


def blocks(node: ast.stmt) -> list[list[ast.stmt]]:
    """The lists of statements directly under a statement."""
    fields = vars(node)
    if "body" not in fields and "cases" not in fields:
        return []
    clauses = [clause.body for clause in fields.get("handlers") or fields.get("cases") or []]
    return [fields[name] for name in ("body", "orelse", "finalbody") if name in fields] + clauses


def statements(body: list[ast.stmt], skip: tuple[type, ...] = ()) -> Iterator[ast.stmt]:
    """These statements and all below them, but for those inside the kinds to skip."""
    for node in body:
        yield node
        if not isinstance(node, skip):
            for block in blocks(node):
                yield from statements(block, skip)


def first_line(node: ast.stmt) -> int:
    """Where a statement starts, its decorators included."""
    decorators: list[ast.expr] = getattr(node, "decorator_list", [])
    return decorators[0].lineno if decorators else node.lineno


def last_line(node: ast.stmt) -> int:
    return node.end_lineno or node.lineno


def chain(node: ast.AST) -> list[str]:
    """The names in `a.b[i].c()`, from the left; none if it does not start with a name."""
    names = []
    while isinstance(node, (ast.Attribute, ast.Subscript, ast.Call)):
        if isinstance(node, ast.Attribute):
            names.append(node.attr)
        node = node.func if isinstance(node, ast.Call) else node.value
    return [node.id, *reversed(names)] if isinstance(node, ast.Name) else []
