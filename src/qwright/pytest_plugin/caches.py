"""Finds the functions that keep a result for later.

Only the first test runs the code behind a cached result, yet every test that reads the result
depends on that code. Line coverage cannot see this, so such functions are told by their shape.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from .syntax import DEFINITIONS, FUNCTIONS, chain, first_line, last_line, statements

_CACHING = re.compile(r"cache|memo|lazy|once|reify|singleton", re.IGNORECASE)
_STORING = {"add", "append", "appendleft", "extend", "insert", "put", "set", "setdefault", "update"}
_CONSTRUCTORS = ("__init__", "__post_init__")


class Cache(NamedTuple):
    """A function that stores something, and the names through which it is read again."""

    first: int
    last: int
    # "global"; "decorated", whose hits run none of its lines; "object", which matters only if
    # `self` outlives the test; or "closure", which only the enclosing function can read.
    kind: str
    holders: list[str]


def find_caches(tree: ast.Module, source: str) -> list[Cache]:
    lines = source.split("\n")
    at_import = list(statements(tree.body, skip=FUNCTIONS))
    classes = [node for node in at_import if isinstance(node, ast.ClassDef)]
    # A container in a class's body is shared by all its objects, however briefly they live.
    members = [each for node in classes for each in node.body]
    filled = [
        each for each in members if not isinstance(getattr(each, "value", None), ast.Constant)
    ]
    shared = {name for each in filled for name in _assigned(each)}
    wrapped = {
        chain(call.args[0])[-1]: _assigned(node)
        for node in at_import
        if isinstance(call := getattr(node, "value", None), ast.Call)
        if call.args and chain(call.args[0]) and _CACHING.search(" ".join(chain(call)))
    }
    found = []
    waiting = [(node, set[str]()) for node in at_import if isinstance(node, FUNCTIONS)]
    while waiting:
        function, enclosing = waiting.pop()
        first, last = first_line(function), last_line(function)
        body = list(statements(function.body, skip=FUNCTIONS))
        local = _locals(function, body)
        waiting += [(node, enclosing | local) for node in body if isinstance(node, FUNCTIONS)]
        text = "\n".join(lines[first - 1 : last])
        holders: dict[str, set[str]] = {}
        for kind, name in _stores(function, body, local, enclosing, shared):
            # On an object, a cache is looked at before it is filled.
            if kind != "object" or text.count(name) > 1:
                holders.setdefault(kind, set()).add(name)
        for decorator in (" ".join(chain(each)) for each in function.decorator_list):
            if _CACHING.search(decorator):
                on_object = _first_parameter(function) == "self" and "class" not in decorator
                holders.setdefault("object" if on_object else "decorated", set()).add(function.name)
        if function.name in wrapped:
            holders.setdefault("decorated", set()).update(wrapped[function.name])
        found += [Cache(first, last, kind, sorted(names)) for kind, names in holders.items()]
    return sorted(found)


def _stores(
    function: ast.FunctionDef | ast.AsyncFunctionDef,
    body: list[ast.stmt],
    local: set[str],
    enclosing: set[str],
    shared: set[str],
) -> Iterator[tuple[str, str]]:
    """The kind and name of each place outside the call in which the function stores."""
    own = _first_parameter(function)
    asks = function.name not in _CONSTRUCTORS and any(map(_is_a_choice, body))
    aliases = {
        name: chain(node.value)
        for node in body
        if isinstance(node, ast.Assign) and isinstance(node.value, (ast.Name, ast.Attribute))
        for name in _assigned(node)
    }
    for node in body:
        if isinstance(node, (ast.Global, ast.Nonlocal)):
            kind = "global" if isinstance(node, ast.Global) else "closure"
            yield from ((kind, name) for name in node.names)
        for names, in_place in _stored_into(node):
            root, *rest = [*(aliases.get(names[0]) or names[:1]), *names[1:]]
            if root in ("cls", "type") or "__class__" in rest:
                yield "global", (rest or [root])[-1]
            elif root == own == "self" and rest:
                if rest[0] in shared and (in_place or len(rest) > 1):
                    yield "global", rest[0]
                elif asks:
                    yield "object", function.name if rest[0] == "__dict__" else rest[0]
            elif root in local:
                yield from [("closure", root)] if root in _mutable_defaults(function) else []
            elif root in enclosing:
                yield "closure", root
            elif root not in ("os", "sys", "super"):
                yield from (("global", name) for name in [root, *rest[-1:]])


def _stored_into(node: ast.stmt) -> Iterator[tuple[list[str], bool]]:
    """The dotted names that a statement stores to, and whether it fills a container there."""
    if isinstance(node, (ast.Assign, ast.AnnAssign, ast.AugAssign)):
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            for part in getattr(target, "elts", [target]):
                if not isinstance(part, ast.Name) and (names := chain(part)):
                    yield names, isinstance(part, ast.Subscript)
    if isinstance(call := getattr(node, "value", None), ast.Call):
        names = chain(call)
        if names[1:] and names[-1] in (_STORING if isinstance(node, ast.Expr) else ["setdefault"]):
            yield names[:-1], True
        elif names == ["setattr"] and call.args and (names := chain(call.args[0])):
            yield [*names, "__dict__"] if names == ["self"] else names, False


def _is_a_choice(node: ast.stmt) -> bool:
    value = getattr(node, "value", None)
    return (
        isinstance(node, (ast.If, ast.Try, ast.With))
        or isinstance(value, (ast.BoolOp, ast.IfExp))
        or (isinstance(value, ast.Call) and chain(value)[-1:] == ["setdefault"])
    )


def _assigned(node: ast.stmt) -> list[str]:
    """The plain names to which a statement gives a value."""
    if isinstance(node, ast.AnnAssign) and not node.value:
        return []
    targets = [*getattr(node, "targets", []), getattr(node, "target", None)]
    targets += [item.optional_vars for item in getattr(node, "items", [])]
    parts = [part for target in targets for part in getattr(target, "elts", [target])]
    return [part.id for part in parts if isinstance(part, ast.Name)]


def _locals(function: ast.FunctionDef | ast.AsyncFunctionDef, body: list[ast.stmt]) -> set[str]:
    given = function.args
    parameters = [*given.posonlyargs, *given.args, *given.kwonlyargs, given.vararg, given.kwarg]
    names = {parameter.arg for parameter in parameters if parameter}
    names.update(name for node in body for name in _assigned(node))
    names.update(node.name for node in body if isinstance(node, DEFINITIONS))
    return names


def _first_parameter(function: ast.FunctionDef | ast.AsyncFunctionDef) -> str:
    return next((each.arg for each in [*function.args.posonlyargs, *function.args.args]), "")


def _mutable_defaults(function: ast.FunctionDef | ast.AsyncFunctionDef) -> set[str]:
    given = function.args
    pairs = [
        *zip(reversed(given.args), reversed(given.defaults)),
        *zip(given.kwonlyargs, given.kw_defaults),
    ]
    return {name.arg for name, value in pairs if isinstance(value, (ast.Dict, ast.List, ast.Call))}
