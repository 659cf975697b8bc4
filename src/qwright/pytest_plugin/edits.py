"""What differs between two versions of a Python file, comments and layout aside."""

from __future__ import annotations

import ast
from copy import deepcopy
from difflib import SequenceMatcher
from typing import NamedTuple, Union

from .outline import Statement, describe, imported_from, is_test, outer_functions, parse
from .syntax import DEFINITIONS, FUNCTIONS, blocks, first_line, last_line, statements

_Function = Union[ast.FunctionDef, ast.AsyncFunctionDef]
_MAY_LEAVE_NO_TRACE = (ast.Pass, ast.Break, ast.Continue, ast.Global, ast.Nonlocal)


class Edits(NamedTuple):
    """Lines are those of the old version, except in `added`."""

    # The first and last lines of stretches inside functions: whatever ran one meets an edit.
    stretches: list[tuple[int, int]]
    # Top-level statements and heads of tests. One that changed is in both lists.
    removed: list[Statement]
    added: list[Statement]


def compare(path: str, old_source: str, new_source: str) -> Edits:
    old, new = _Version(path, old_source), _Version(path, new_source)
    edits = Edits([], [], [])
    matcher = SequenceMatcher(None, old.heads, new.heads, autojunk=False)
    pairs = [(a + n, b + n) for a, b, size in matcher.get_matching_blocks() for n in range(size)]
    same = [
        (a, b)
        for a, b in pairs
        if all([_compare_bodies(old, new, *each, edits) for each in zip(old.own[a], new.own[b])])  # noqa: C419
    ]
    for side, (version, changed) in enumerate([(old, edits.removed), (new, edits.added)]):
        kept = {pair[side] for pair in same}
        changed += [each for place, each in enumerate(version.statements()) if place not in kept]
    for name in sorted(old.tests.keys() | new.tests.keys()):
        before, after = old.tests.get(name), new.tests.get(name)
        if not (
            before
            and after
            and ast.dump(before) == ast.dump(after)
            and _compare_bodies(old, new, before, after, edits)
        ):
            for function, changed in ((before, edits.removed), (after, edits.added)):
                if function:
                    lines = first_line(function), last_line(function)
                    changed.append(Statement(*lines, "test", [function.name], [], [], []))
    return edits


class _Version:
    """A file taken apart into what runs at import, its functions' bodies and its tests."""

    def __init__(self, path: str, source: str) -> None:
        self.path, self.lines, self.tree = path, source.split("\n"), parse(source)
        self.bodies: dict[_Function, list[ast.stmt]] = {}
        for function in list(outer_functions(self.tree.body)):
            # A docstring is read from outside the function, so it stays with the head.
            start = int(ast.get_docstring(function, clean=False) is not None)
            self.bodies[function] = function.body[start:]
            del function.body[start:]
        self.tests: dict[str, _Function] = {}
        self._take_tests(self.tree, "")
        self.heads = [ast.dump(node) for node in self.tree.body]
        self.own = [list(outer_functions([node])) for node in self.tree.body]

    def _take_tests(self, holder: ast.Module | ast.ClassDef, prefix: str) -> None:
        for node in list(holder.body):
            if isinstance(node, ast.ClassDef):
                self._take_tests(node, f"{prefix}{node.name}.")
            elif isinstance(node, FUNCTIONS) and is_test(node, self.path):
                self.tests[prefix + node.name] = node
                holder.body.remove(node)

    def statements(self) -> list[Statement]:
        sources = imported_from(self.tree)
        return [describe(node, self.path, sources) for node in self.tree.body]

    def text(self, node: ast.stmt) -> list[str]:
        return self.lines[first_line(node) - 1 : last_line(node)]


def _compare_bodies(
    old: _Version, new: _Version, before: _Function, after: _Function, edits: Edits
) -> bool:
    """Note the edits inside a function. False if callers can tell without running its body."""
    if old.text(before) != new.text(after):
        whole = first_line(before), last_line(before)
        _compare_functions(old.bodies[before], new.bodies[after], whole, edits.stretches)
        return _yields(old.bodies[before]) == _yields(new.bodies[after])
    return True


def _compare_functions(
    old: list[ast.stmt], new: list[ast.stmt], whole: tuple[int, int], found: list[tuple[int, int]]
) -> None:
    # Assigning to a name, or declaring it global, changes its meaning in the whole function.
    (old_scope, old_read), (new_scope, new_read) = _names(old), _names(new)
    if {name for name, _ in old_scope ^ new_scope} & old_read & new_read:
        found.append(whole)
    else:
        _compare_blocks(old, new, whole, found)


def _compare_blocks(
    old: list[ast.stmt], new: list[ast.stmt], holder: tuple[int, int], found: list[tuple[int, int]]
) -> None:
    matcher = SequenceMatcher(None, [*map(ast.dump, old)], [*map(ast.dump, new)], autojunk=False)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if kind == "equal":
            continue
        pairs = list(zip(old[start:end], new[new_start:new_end]))
        if end - start == new_end - new_start and all(_same_head(*pair) for pair in pairs):
            for before, after in pairs:
                lines = _stretch(old, old.index(before), old.index(before) + 1, holder)
                inner = _compare_functions if isinstance(before, FUNCTIONS) else _compare_blocks
                for old_block, new_block in zip(blocks(before), blocks(after)):
                    inner(old_block, new_block, lines, found)
        else:
            found.append(_stretch(old, start, end, holder))


def _stretch(
    block: list[ast.stmt], start: int, end: int, holder: tuple[int, int]
) -> tuple[int, int]:
    """Lines of which one ran whenever control came to `block[start]`."""
    for place in range(min(start, len(block) - 1), -1, -1):
        if _leaves_a_trace(block[place]):
            return first_line(block[place]), last_line(block[max(place, end - 1)])
    return holder


def _leaves_a_trace(node: ast.stmt) -> bool:
    """Python may compile a statement to no code."""
    if isinstance(node, ast.AnnAssign):
        return node.value is not None
    if isinstance(node, (ast.Expr, ast.If, ast.While, ast.Assert)):
        value = node.value if isinstance(node, ast.Expr) else node.test
        return not isinstance(value, ast.Constant)
    if isinstance(node, ast.Try):
        return _leaves_a_trace(node.body[0])
    return not isinstance(node, _MAY_LEAVE_NO_TRACE)


def _same_head(old: ast.stmt, new: ast.stmt) -> bool:
    """Whether two compound statements differ only in the statements under them."""
    if not blocks(old) or isinstance(old, ast.ClassDef):
        return False
    if isinstance(old, FUNCTIONS) and isinstance(new, FUNCTIONS):
        outside = [(ast.get_docstring(each), _yields(each.body)) for each in (old, new)]
        if outside[0] != outside[1]:
            return False
    heads = deepcopy([old, new])
    for block in [*blocks(heads[0]), *blocks(heads[1])]:
        block.clear()
    return ast.dump(heads[0]) == ast.dump(heads[1])


def _yields(body: list[ast.stmt]) -> bool:
    waiting: list[ast.AST] = list(body)
    while waiting:
        node = waiting.pop()
        if isinstance(node, (ast.Yield, ast.YieldFrom)):
            return True
        if not isinstance(node, (*FUNCTIONS, ast.Lambda)):
            waiting += ast.iter_child_nodes(node)
    return False


def _names(body: list[ast.stmt]) -> tuple[set[tuple[str, str]], set[str]]:
    """Each name that a function binds or declares, with how; and the names that it uses."""
    scope, used = set(), set()
    for node in (each for statement in body for each in ast.walk(statement)):
        if isinstance(node, ast.Name):
            used.add(node.id)
            scope.update([] if isinstance(node.ctx, ast.Load) else [(node.id, "local")])
        elif isinstance(node, ast.alias):
            scope.add((node.asname or node.name.partition(".")[0], "local"))
        elif isinstance(node, (*DEFINITIONS, ast.ExceptHandler)) and node.name:
            scope.add((node.name, "local"))
    for node in statements(body):
        if isinstance(node, (ast.Global, ast.Nonlocal)):
            scope.update((name, type(node).__name__) for name in node.names)
    return scope, used
