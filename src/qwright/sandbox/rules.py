"""What generated code may not import or call, and the hint that goes with each."""

import ast
from collections.abc import Iterator


def _words(*lines: str) -> frozenset[str]:
    return frozenset(" ".join(lines).split())


_LIBRARIES = ("numpy", "scipy", "qiskit", "qiskit_aer", "qwright.blocks", "qwright.model")
_STANDARD = _words(
    "__future__ abc argparse array bisect cmath collections contextlib copy csv dataclasses",
    "datetime decimal enum fractions functools graphlib hashlib heapq io itertools json logging",
    "math numbers operator pathlib pprint random re statistics string sys textwrap time types",
    "typing unicodedata warnings",
)
_IMPORT_HINT = f"Import only pure standard-library modules and {', '.join(_LIBRARIES)}."
_FILE_HINT = "Work on the data that the code is given, and return or print the result."
_PROCESS_HINT = "There are no processes, network or environment here: compute the result directly."
_DYNAMIC_HINT = "Write the code out, rather than building or looking it up while running."

_READING = _words("open read_text read_bytes loadtxt genfromtxt fromfile iterdir glob rglob")
_WRITING = _words(
    "write_text write_bytes tofile savetxt savez savez_compressed savemat memmap unlink rmdir",
    "mkdir chmod touch symlink_to hardlink_to FileIO FileHandler FileType",
)
_DYNAMIC_NAMES = _words("eval exec compile __import__ __builtins__ globals breakpoint input")
_DYNAMIC_ATTRIBUTES = _words(
    "__subclasses__ __globals__ __builtins__ __code__ __loader__ __import__ __bases__ __base__",
    "__getattribute__ f_globals f_builtins f_back gi_frame tb_frame importlib builtins pickle",
)
_PROCESS_ATTRIBUTES = _words("os _os subprocess socket ctypes ctypeslib popen Popen environ getenv")
_QUALIFIED = {
    **dict.fromkeys(("numpy.load", "numpy.save", "scipy.io", "qiskit.qpy"), _FILE_HINT),
    **dict.fromkeys(("numpy.f2py", "numpy.distutils", "scipy.datasets"), _PROCESS_HINT),
    **dict.fromkeys(
        ("sys.modules", "sys.path", "sys.meta_path", "sys._getframe", "sys.settrace"),
        _DYNAMIC_HINT,
    ),
    **dict.fromkeys(("sys.setprofile", "types.CodeType", "logging.config"), _DYNAMIC_HINT),
}


def breaches(nodes: list[ast.AST], may_read: bool) -> Iterator[tuple[int, str, str]]:
    """The line, the offending thing and a hint, for each breach among a module's nodes."""
    imported = {alias: name for node in nodes for alias, name in _imports(node)}
    own = {name for node in nodes if (name := _bound_name(node))}
    for node in nodes:
        line = getattr(node, "lineno", 1)
        for _, name in _imports(node, whole=True):
            if hint := _import_hint(name, may_read):
                yield line, f"importing {name.removesuffix('.*')}", hint
        if isinstance(node, ast.Name) and node.id not in own and node.id not in imported:
            if node.id in _DYNAMIC_NAMES:
                yield line, node.id, _DYNAMIC_HINT
            elif node.id == "open" and not may_read:
                yield line, "open", _FILE_HINT
        elif (attribute := _attribute(node)) and attribute not in own:
            dotted = _dotted(node, imported)
            if hint := _attribute_hint(attribute, may_read) or _qualified_hint(dotted):
                yield line, dotted or attribute, hint
        elif may_read and _opens_for_writing(node):
            yield line, "opening a file for writing", _FILE_HINT


def _imports(node: ast.AST, whole: bool = False) -> Iterator[tuple[str, str]]:
    """Each name that an import binds, with what it stands for, or else all that it loads."""
    if isinstance(node, ast.Import):
        for alias in node.names:
            top = alias.name.partition(".")[0]
            yield alias.asname or top, alias.name if alias.asname or whole else top
    elif isinstance(node, ast.ImportFrom):
        for alias in node.names:
            yield alias.asname or alias.name, f"{'.' * node.level}{node.module or ''}.{alias.name}"


def _bound_name(node: ast.AST) -> str | None:
    """A name that the code defines for itself, and that therefore means nothing special."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return node.name
    if isinstance(node, ast.arg):
        return node.arg
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return node.id
    if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
        return node.attr if isinstance(node.value, ast.Name) and node.value.id == "self" else None
    return None


def _attribute(node: ast.AST) -> str | None:
    match node:
        case ast.Attribute(attr=name):
            return name
        case ast.Call(func=ast.Name(id="getattr"), args=[_, ast.Constant(value=str(name)), *_]):
            return name
    return None


def _dotted(node: ast.AST, imported: dict[str, str]) -> str:
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    if isinstance(node, ast.Name) and node.id in imported:
        return ".".join([imported[node.id], *reversed(parts)])
    return ""


def _within(name: str, package: str) -> bool:
    return f"{name}.".startswith(f"{package}.")


def _import_hint(name: str, may_read: bool) -> str | None:
    top, *rest = name.split(".")
    if top not in _STANDARD and not any(_within(name, library) for library in _LIBRARIES):
        return _IMPORT_HINT
    hints = [_attribute_hint(part, may_read) for part in rest]
    hints += [hint for banned, hint in _QUALIFIED.items() if _within(name, banned)]
    return next(filter(None, hints), _DYNAMIC_HINT if "__main__" in rest else None)


def _attribute_hint(name: str, may_read: bool) -> str | None:
    if name in _WRITING or (name in _READING and not may_read):
        return _FILE_HINT
    if name in _PROCESS_ATTRIBUTES:
        return _PROCESS_HINT
    return _DYNAMIC_HINT if name in _DYNAMIC_ATTRIBUTES else None


def _qualified_hint(dotted: str) -> str | None:
    if dotted.startswith("qwright.") and dotted.count(".") == 1 and dotted not in _LIBRARIES:
        return _IMPORT_HINT
    return _QUALIFIED.get(dotted)


def _opens_for_writing(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return False
    if (getattr(node.func, "id", None) or _attribute(node.func)) != "open":
        return False
    # The built-in takes a path first; the method does not.
    arguments = node.args[isinstance(node.func, ast.Name) :]
    arguments += [keyword.value for keyword in node.keywords if keyword.arg == "mode"]
    modes = [set(str(a.value)) for a in arguments if isinstance(a, ast.Constant)]
    return any(mode <= set("rwaxbt+") and mode & set("wax+") for mode in modes)
