"""Checks made before code runs. They give early, readable feedback; isolation is the guard."""

import ast
import json
import warnings
from collections.abc import Iterator

from pydantic import BaseModel

from qwright.sandbox import isolation, rules
from qwright.sandbox.execution import Sandbox, without_host_details

_MOST_CHARACTERS = 1_000_000
_IMPORT_PROBE = """\
import json, sys
failures = []
for line, statement in json.loads(sys.argv[1]):
    try:
        exec(statement, {})
    except ImportError as error:
        failures.append([line, str(error)])
print("\\n" + json.dumps(failures))
"""


class Finding(BaseModel, frozen=True):
    """Something in the source that may not run, and what to write instead."""

    line: int
    message: str
    hint: str

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}. {self.hint}"


def syntax_check(source: str) -> list[Finding]:
    """The source's syntax error, if it has one. Compiling runs none of it."""
    if len(source) > _MOST_CHARACTERS:
        message = f"the source is longer than {_MOST_CHARACTERS:,} characters"
        return [Finding(line=1, message=message, hint="Keep data out of the code.")]
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, "<source>", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line = getattr(error, "lineno", None) or 1
        message = f"syntax error: {getattr(error, 'msg', error)}"
        return [Finding(line=line, message=message, hint="Write plain Python 3.11, unfenced.")]
    return []


def static_check(source: str, *, may_read: bool = False) -> list[Finding]:
    """Forbidden imports, files, processes and dynamic code; `may_read` allows reading inputs."""
    if findings := syntax_check(source):
        return findings
    found = {
        Finding(line=line, message=f"{what} is not allowed", hint=hint): None
        for line, what, hint in rules.breaches(_nodes(source), may_read)
    }
    return sorted(found, key=lambda finding: finding.line)


def compile_check(source: str, *, allow_unisolated: bool = False) -> list[Finding]:
    """Check the syntax, then try the source's permitted imports, alone, in the sandbox."""
    if findings := syntax_check(source):
        return findings
    isolation.require_isolation(allow_unisolated)
    statements = list(_import_statements(_nodes(source)))
    # Only library code runs here, so it is trusted, and warms the cache for the real run.
    execution = Sandbox(trusted=True).run(_IMPORT_PROBE, [json.dumps(statements)])
    hint = "Import only names that the installed versions have (Qiskit 2, NumPy 2)."
    if execution.failure:
        return [Finding(line=1, message="the imports failed", hint=execution.failure)]
    return [
        Finding(line=line, message=without_host_details(message, []), hint=hint)
        for line, message in json.loads(execution.stdout.splitlines()[-1])
    ]


def _nodes(source: str) -> list[ast.AST]:
    with warnings.catch_warnings(action="ignore"):
        return list(ast.walk(ast.parse(source)))


def _import_statements(nodes: list[ast.AST]) -> Iterator[tuple[int, str]]:
    # An import inside `try` may be meant to fail.
    guarded = {inner for node in nodes if isinstance(node, ast.Try) for inner in ast.walk(node)}
    for node in nodes:
        is_import = isinstance(node, ast.Import | ast.ImportFrom)
        if is_import and node not in guarded and not any(rules.breaches([node], may_read=True)):
            assert isinstance(node, ast.stmt)
            yield node.lineno, ast.unparse(node)
