"""Compares a project with its recording. What cannot be mapped to some tests reaches them all."""

from __future__ import annotations

import re
import warnings
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from .edits import compare
from .fingerprints import ABSENT, file_digest, head_of, input_digest, project_files
from .identity import split_node_id
from .index import module_name
from .outline import TEST_FILE, Statement
from .project import UNREADABLE, read_source
from .reach import Reach
from .recording import UNSEEN, Recording, union

# Unless a test reads or names one, these files cannot matter: prose, and what tools leave behind.
_INERT = re.compile(
    r"(.*/)?(.*\.(md|rst|adoc|log|bak|orig|rej|swp|pyi|pyc|lcov)|.*~|(LICENSE|COPYING|NOTICE"
    r"|README|CHANGE|AUTHORS|CODEOWNERS)[^/]*|\.(git\w*|coverage.*|testmondata.*|DS_Store|editorconfig"
    r"|pre-commit-config\.yaml|readthedocs\.ya?ml|gitlab-ci\.yml)|coverage\.json)|docs?/.*"
)
_REPORT = re.compile(rb"<(testsuites?|coverage)\b")
_SETTINGS = re.compile(r"(.*/)?(pyproject\.toml|\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg)")
_VERBS = {(True, False): "is new", (False, True): "is gone", (False, False): "changed"}


def find_reach(
    recording: Recording,
    root: Path,
    environment: Mapping[str, str] | None = None,
    setup: Mapping[str, str] | None = None,
    most_steps: int | None = None,
) -> tuple[Reach, set[str]]:
    """What the differences reach, and the files that differ. With no session, only files count."""
    reach = Reach(recording)
    setup = recording.setup if setup is None else setup
    for name in sorted(dict(setup.items() ^ recording.setup.items())):
        verb = _VERBS[name not in recording.setup, name not in setup]
        reach.because(f"{name} {verb}").everything()
    files = project_files(root, recording.ignored)
    files.update({path: file_digest(root / path) for path in recording.files if path not in files})
    changed = {path for path in files if files[path] != recording.files.get(path, ABSENT)}
    changed -= set(recording.outputs)
    relevant = _compare_inputs(reach, root, files, environment)
    for path in sorted(changed):
        cause = f"{path} {_VERBS[path not in recording.files, files[path] == ABSENT]}"
        if path.endswith(".py"):
            relevant |= _module_changed(reach.because(cause), root, path)
        elif f"file {path}" not in recording.inputs or _SETTINGS.fullmatch(path):
            relevant |= _unread_file_changed(reach.because(cause), root, path)
    for key, (_, mask, origins) in recording.inputs.items() if relevant else ():
        if key.startswith(UNSEEN):
            reach.because(f"the project changed, and the test{key[len(UNSEEN) :]}").hit("", mask)
            reach.origins(origins, -1)
    reach.follow(most_steps)
    return reach, changed


def reasons(reach: Reach) -> dict[str, str]:
    """For each recorded test that is reached, the most direct cause."""
    recording, found = reach.recording, dict[str, str]()
    masks: dict[tuple[bool, str], int] = {}
    for hit in reach.hits:
        key = hit.steps > 0, hit.cause
        masks[key] = masks.get(key, 0) | hit.mask
    for (indirect, cause), mask in sorted(masks.items(), key=lambda pair: pair[0][0]):
        for test in recording.tests_of(mask):
            found.setdefault(test, f"{cause}, and the test uses the result" if indirect else cause)
    for test in recording.tests if reach.prefixes or reach.tests else ():
        if named := cause_by_id(reach, test):
            found.setdefault(test, named)
    return found


def cause_by_id(reach: Reach, test: str) -> str:
    """The cause that reaches a test through its name, its file or its folder, if one does."""
    file, name = split_node_id(test)
    *classes, function = name.partition("[")[0].split("::")
    for (path, edited), cause in reach.tests.items():
        # A method may be inherited from another file.
        if edited == function and (classes or path == file):
            return cause
    return next((cause for start, cause in reach.prefixes.items() if test.startswith(start)), "")


def _compare_inputs(
    reach: Reach, root: Path, files: dict[str, str], environment: Mapping[str, str] | None
) -> bool:
    differs = False
    for key, (before, mask, origins) in reach.recording.inputs.items():
        kind, _, name = key.partition(" ")
        if environment is None and (kind not in ("file", "folder") or Path(name).is_absolute()):
            continue
        known = files.get(name) if kind == "file" else None
        if before != (known or input_digest(key, root, environment or {})):
            differs = True
            what = {"file": name, "variable": f"the environment variable {name}"}
            cause = f"{what.get(kind, f'the {key.strip()}')} changed"
            reach.because(cause).hit(what.get(kind, name), mask)
            reach.origins(origins, mask)
    return differs


def _unread_file_changed(reach: Reach, root: Path, path: str) -> bool:
    """No test was seen to open it, but compiled code may, and a test may ask if it exists."""
    file = PurePosixPath(path)
    is_listed = f"folder {file.parent}" in reach.recording.inputs and "/" in path
    if is_listed and path not in reach.recording.files and not _SETTINGS.fullmatch(path):
        return True
    if _INERT.fullmatch(path) or (file.suffix == ".xml" and _REPORT.search(head_of(root / path))):
        appeared_or_went = (path in reach.recording.files) != (root / path).exists()
        return appeared_or_went and reach.mentions(file.name)
    advice = "and what reads it is unknown (if nothing does, list it in qwright_ignore)"
    reach.everything("" if _SETTINGS.fullmatch(path) else advice)
    return True


def _module_changed(reach: Reach, root: Path, path: str) -> bool:
    """Follow a Python file's change, and say whether it is more than comments and layout."""
    recording, file = reach.recording, PurePosixPath(path)
    folder = path[: -len(file.name)]
    if path in recording.untraced:
        reach.everything("and it was imported before recording began")
    elif path in recording.paths:
        return _compare_module(reach, root, path)
    elif _top_name(root, file) in recording.foreign:
        reach.everything("and an installed module has the same name")
    elif file.name in ("conftest.py", "__init__.py"):
        reach.everything(folder=folder)
    if path not in recording.files and not TEST_FILE.fullmatch(path):
        reach.at_import = True
        reach.importers(module_name(path))
    return True


def _top_name(root: Path, file: PurePosixPath) -> str:
    """The name of a file's outermost package, or its own."""
    packages = [folder.name for folder in file.parents if (root / folder / "__init__.py").exists()]
    return [file.stem, *packages][-1]


def _compare_module(reach: Reach, root: Path, path: str) -> bool:
    module, gone = reach.recording.module(path), not (root / path).exists()
    try:
        source = "" if gone else read_source(root / path)
        # Some errors that stop an import show only in compiling, not in parsing.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(source, path, "exec", dont_inherit=True)
        edits = compare(path, module.source, source)
    except UNREADABLE:
        reach.everything("and it cannot be compiled")
        return True
    for first, last in edits.stretches:
        reach.because(f"{path}:{first} changed").lines(path, first, last)
    if gone:
        reach.because(f"{path} is gone").importers(module_name(path))
    for statement in edits.removed:
        reach.because(f"{path}:{statement.first} changed").statement(path, statement)
        _statement_changed(reach, path, statement)
    for statement in edits.added:
        reach.because(f"{path}:{statement.first} changed").effects(path, statement)
        _statement_changed(reach, path, statement)
    return gone or any(edits)


def _statement_changed(reach: Reach, path: str, statement: Statement) -> None:
    """What an edited statement can do besides binding its names."""
    if statement.kind == "test":
        return
    recording, module = reach.recording, reach.recording.module(path)
    # Code in the same file may find a name by computing it.
    reach.nearby(path, union([*module.lines.values(), *module.entered.values()]))
    others = [recording.module(other) for other in recording.paths if other != path]
    name = re.escape(module_name(path))
    importing = re.compile(rf"(?m)^\s*(from|import)\s[^(\n]*(\([^)]*)?\b{name}\b")
    imported = any(module_name(path) in m.source and importing.search(m.source) for m in others)
    if path in reach.index.test_files:
        reach.everything(folder=f"{path}::")
    elif path.endswith("conftest.py"):
        reach.everything(folder=path[: -len("conftest.py")])
    elif not imported and module.lines:
        reach.everything("and it is loaded by its name, as settings and plugins are")
    elif "autouse" in module.source:
        reach.everything("and it holds fixtures that every test may use")
    if statement.kind == "import" and path not in reach.index.test_files:
        _import_changed(reach, statement)
    if "__all__" in statement.binds:
        reach.name("*")
    reach.registries(statement)


def _import_changed(reach: Reach, statement: Statement) -> None:
    """An import may be the only one of its module, and be there for that module's effects."""
    recording = reach.recording
    for path in recording.files:
        if not (path.endswith(".py") and module_name(path) in statement.imports):
            continue
        if path not in recording.paths:
            reach.everything(f"and what {path} does at import is unknown")
            continue
        modules = map(recording.module, recording.paths)
        if sum(module_name(path) in s.imports for m in modules for s in m.outline.statements) < 2:
            for each in recording.module(path).outline.statements:
                if each.kind != "import":
                    reach.statement(path, each)
