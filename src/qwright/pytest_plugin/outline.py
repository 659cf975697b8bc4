"""The shape of a Python file: what runs at import, what that binds and reads, and its functions."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from .caches import Cache, find_caches
from .syntax import DEFINITIONS, FUNCTIONS, chain, first_line, last_line, statements

TEST_FILE = re.compile(r"(.*/)?(test_[^/]*|[^/]*_test|tests)\.py")
# In `alters`: what a statement changes cannot be told from its text.
ANYTHING = "*"
_IMPORTS = (ast.Import, ast.ImportFrom)
# Decorators that ignore annotations, and modules whose decorators register nothing elsewhere.
_PLAIN_DECORATORS = {
    *("property", "setter", "deleter", "cached_property", "classmethod", "staticmethod"),
    *("overload", "abstractmethod", "contextmanager", "fixture"),
}
_PLAIN_MODULES = {
    *("abc", "attr", "attrs", "contextlib", "dataclasses", "enum", "functools", "typing"),
    *("typing_extensions", "pytest", "unittest", "mock", "hypothesis", "collections"),
}


class Statement(NamedTuple):
    """A top-level statement without its functions' bodies, or the head of a test function."""

    first: int
    last: int
    # "import", "definition", "test", or "other".
    kind: str
    binds: list[str]
    reads: list[str]
    imports: list[str]
    # The imported packages whose state it changes.
    alters: list[str]


class Function(NamedTuple):
    """A function or method that lies in no other function."""

    first: int
    body: int
    last: int


class Outline(NamedTuple):
    statements: list[Statement]
    functions: list[Function]
    caches: list[Cache]
    # The line on which each statement inside a function starts.
    starts: list[int]

    @classmethod
    def from_json(cls, data: Any) -> Outline:
        return cls(
            [Statement(*each) for each in data[0]],
            [Function(*each) for each in data[1]],
            [Cache(*each) for each in data[2]],
            data[3],
        )

    def function_at(self, line: int) -> Function | None:
        return next((each for each in self.functions if each.first <= line <= each.last), None)

    def statements_at(self, line: int) -> list[Statement]:
        return [each for each in self.statements if each.first <= line <= each.last]


def parse(source: str) -> ast.Module:
    """The file's tree, with one import a statement and without what only type checkers see."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tree = ast.parse(source)
    body: list[ast.stmt] = []
    for node in tree.body:
        if isinstance(node, _IMPORTS):
            body += (type(node)(**{**vars(node), "names": [name]}) for name in node.names)
        elif isinstance(node, ast.If) and chain(node.test)[-1:] == ["TYPE_CHECKING"]:
            body += node.orelse
        else:
            body.append(node)
    tree.body = body
    return tree


def outline_of(path: str, source: str) -> Outline:
    tree = parse(source)
    sources = imported_from(tree)
    found, functions, starts = [], [], set[int]()
    for node in tree.body:
        if not is_test(node, path):
            found.append(describe(node, path, sources))
        for function in outer_functions([node]):
            first, last = first_line(function), last_line(function)
            functions.append(Function(first, first_line(function.body[0]), last))
            starts.update(map(first_line, statements(function.body)))
            if is_test(function, path):
                reads = sorted(set(_words(function, "")))
                found.append(Statement(first, last, "test", [function.name], reads, [], []))
    return Outline(found, functions, find_caches(tree, source), sorted(starts))


def outer_functions(body: list[ast.stmt]) -> Iterator[ast.FunctionDef | ast.AsyncFunctionDef]:
    return (node for node in statements(body, skip=FUNCTIONS) if isinstance(node, FUNCTIONS))


def is_test(node: ast.AST, path: str) -> bool:
    return (
        isinstance(node, FUNCTIONS)
        and node.name.startswith("test")
        and bool(TEST_FILE.fullmatch(path))
        and not any("fixture" in chain(decorator) for decorator in node.decorator_list)
    )


def imported_from(tree: ast.Module) -> dict[str, str]:
    """The top-level package behind each name that an absolute import binds."""
    sources = {}
    for node in statements(tree.body, skip=DEFINITIONS):
        if isinstance(node, _IMPORTS) and not getattr(node, "level", 0):
            for alias in node.names:
                module = getattr(node, "module", alias.name)
                sources[_bound_by(alias)] = module.partition(".")[0]
    return sources


def describe(node: ast.stmt, path: str, sources: dict[str, str]) -> Statement:
    """What a top-level statement reads and does when its file is imported."""
    binds: set[str] = set()
    alters: set[str] = set()
    imports: set[str] = set()
    is_main = isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"
    for part in statements([] if is_main else [node], skip=DEFINITIONS):
        if isinstance(part, _IMPORTS):
            binds.update(map(_bound_by, part.names))
            dotted = [getattr(part, "module", "") or "", *(alias.name for alias in part.names)]
            imports.update(".".join(dotted).strip(".").split("."))
        elif isinstance(part, DEFINITIONS):
            binds.add(part.name)
        binds.update(target.id for target in _targets(part) if isinstance(target, ast.Name))
        for names in _changed_objects(part):
            binds.update(names)
            alters.add(sources.get(names[0], "") if names else ANYTHING)
        # A decorator may register its function: with an object, or somewhere in its own package.
        for names in filter(None, map(chain, getattr(part, "decorator_list", []))):
            if sources.get(names[0]) not in _PLAIN_MODULES:
                binds.update(names[:-1])
                alters.add(sources.get(names[0], ""))
    # A hook acts on every test, and `import *` binds who knows what.
    if ANYTHING in binds or any(name.startswith("pytest_") for name in binds):
        alters.add(ANYTHING)
    kind = "import" if isinstance(node, _IMPORTS) else "other"
    return Statement(
        first_line(node),
        last_line(node),
        "definition" if isinstance(node, DEFINITIONS) else kind,
        sorted(binds),
        [] if "__all__" in binds else sorted(set(_words(node, path))),
        sorted(imports),
        sorted(alters - {""}),
    )


def _bound_by(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _targets(node: ast.stmt) -> Iterator[ast.expr]:
    waiting = [*getattr(node, "targets", []), getattr(node, "target", None)]
    waiting += [item.optional_vars for item in getattr(node, "items", [])]
    # `type Name = ...` has its target under "name".
    waiting += [name] if isinstance(name := getattr(node, "name", None), ast.Name) else []
    while waiting:
        target = waiting.pop()
        if isinstance(target, (ast.Tuple, ast.List)):
            waiting += target.elts
        elif isinstance(target, ast.Starred):
            waiting.append(target.value)
        elif target:
            yield target


def _changed_objects(node: ast.stmt) -> Iterator[list[str]]:
    """The dotted names of the objects that a statement changes in place; none, if unknown."""
    for target in _targets(node):
        if not isinstance(target, ast.Name):
            names = chain(target)
            yield [] if names[:1] in (["globals"], ["vars"], ["locals"]) else names
    if isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
        is_setattr = chain(call) == ["setattr"] and call.args
        yield chain(call.args[0]) if is_setattr else chain(call)[:-1]


def _words(node: ast.AST, path: str) -> Iterator[str]:
    """The names that a statement evaluates at import, also inside its strings."""
    children: Iterable[ast.AST] = ast.iter_child_nodes(node)
    if isinstance(node, ast.Name):
        yield from [node.id] if isinstance(node.ctx, ast.Load) else []
        return
    if isinstance(node, ast.Constant):
        yield from re.findall(r"[^\W\d]\w*", node.value) if isinstance(node.value, str) else []
        return
    if isinstance(node, ast.Attribute):
        yield node.attr
    elif isinstance(node, ast.alias):
        yield node.name
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    elif isinstance(node, FUNCTIONS):
        if is_test(node, path):
            return
        defaults = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
        plain = all(_PLAIN_DECORATORS.intersection(chain(d)) for d in node.decorator_list)
        signature = defaults if plain else [node.args, *filter(None, [node.returns])]
        children = [*node.decorator_list, *signature]
    for child in children:
        yield from _words(child, path)
