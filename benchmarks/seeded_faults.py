"""Real projects, and faults seeded in them that their whole suites catch. See affected_tests.py."""

import ast
import contextlib
import json
import os
import random
import re
import resource
import signal
import subprocess
import sys
import tarfile
import time
from dataclasses import dataclass
from pathlib import Path

PLUGIN = Path(__file__).parents[1] / "pytest-qwright"
VERSIONS = {"jinja2": "3.1.6", "werkzeug": "3.1.9", "mistune": "3.4.0"}
NEEDS = "pytest pytest-cov pytest-testmon pytest-timeout trio cryptography watchdog"
NEEDS += " ephemeral-port-reserve"
# A fault in these could send a socket elsewhere than to the loopback address.
NETWORKING = ("serving.py", "http_proxy.py")
# Of each project's faults: in function bodies, outside them, and in data files.
SLOWEST = 60
KINDS = ("body", "import", "data")
QUOTAS = {"jinja2": (21, 8, 3), "werkzeug": (18, 7, 3), "mistune": (28, 9, 5)}
# These assert on time, hash passwords or restart servers, and take most of their suites' time.
LEFT_OUT = {
    "jinja2": [],
    "werkzeug": [
        "--ignore=tests/test_serving.py",
        *(f"--deselect=tests/test_routing.py::test_{name}" for name in ("long_build", "no_memory")),
        *(f"--deselect=tests/test_security.py::test_{n}" for n in ("pbkdf2", "salted", "scrypt")),
    ],
    "mistune": [
        "--ignore-glob=tests/test_security_*",
        "--ignore=tests/test_inline_limits.py",
        "--deselect=tests/test_misc.py::TestMiscCases::test_deeply_indented_list",
        "--deselect=tests/test_misc.py::TestMiscCases::test_def_list_plugin_redos",
    ],
}
NO_PEERS = ["-p", "no:pytest_cov", "-p", "no:pytest-testmon", "-p", "no:qwright"]
FAILED = re.compile(r"(?m)^(?:FAILED|ERROR|SUBFAILED.*?) (tests/[^\s\[]+(?:\[.*?\])?)(?: - |$)")
SWAPS = {ast.Eq: ast.NotEq, ast.Lt: ast.GtE, ast.Gt: ast.LtE, ast.Is: ast.IsNot, ast.In: ast.NotIn}
SWAPS |= {ast.Add: ast.Sub, ast.And: ast.Or}
SWAPS |= {new: old for old, new in SWAPS.items()}


@dataclass
class Ran:
    status: int | None
    seconds: float
    cpu: float
    failed: list[str]
    count: int


class Project:
    """A source distribution, installed for editing in the work folder's environment."""

    def __init__(self, work, name):
        self.work, self.name = work, name
        self.root = work / f"{name}-{VERSIONS[name]}"

    def pytest(self, *arguments, limit=600):
        """Run pytest. It is killed after `limit` seconds, or a quarter as many of CPU time."""
        environment = {"PATH": os.defpath, "LANG": "C.UTF-8", "PYTHONHASHSEED": "0"}
        environment["TESTMON_DATAFILE"] = str(self.work / f"{self.name}.testmon")
        options = ["-q", "--tb=no", "-rfE", "--cache-clear", f"--basetemp={self.work / 'temp'}"]
        began, before = time.perf_counter(), _cpu()
        with subprocess.Popen(
            [self.work / "env/bin/pytest", *options, *LEFT_OUT[self.name], *arguments],
            cwd=self.root,
            env=environment | {"COLUMNS": "10000"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,
            preexec_fn=lambda: _confine(limit),
        ) as process:
            try:
                self.printed, status = process.communicate(timeout=limit)[0], process.returncode
            except subprocess.TimeoutExpired:
                self.printed, status = "", None
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        failed = FAILED.findall(self.printed)
        counts = re.findall(r"(\d+) (?:passed|failed|error)", self.printed[-200:])
        seconds, cpu = time.perf_counter() - began, _cpu() - before
        return Ran(status, seconds, cpu, sorted(set(failed)), sum(map(int, counts)))

    @contextlib.contextmanager
    def seeded(self, fault):
        file = self.root / fault["file"]
        original = file.read_bytes()
        start, end = fault["bytes"]
        try:
            _write(file, original[:start] + fault["new"].encode() + original[end:])
            yield
        finally:
            _write(file, original)

    def unpack(self):
        """Also undoes a fault that a killed run left behind."""
        with tarfile.open(self.work / f"{self.root.name}.tar.gz") as archive:
            archive.extractall(self.work, filter="data")


def prepare(work):
    """Fetch the projects, and install them with the peers and the plugin as it is now."""
    pip = [work / "env/bin/python", "-m", "pip", "-q"]
    projects = [Project(work, name) for name in VERSIONS]
    if not (work / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", work / "env"], check=True)
        pinned = [f"{name}=={version}" for name, version in VERSIONS.items()]
        fetch = ["download", "--no-deps", "--no-binary", ",".join(VERSIONS), "-d", work]
        subprocess.run([*pip, *fetch, *pinned], check=True)
        for project in projects:
            project.unpack()
        editable = [f"--editable={project.root}" for project in projects]
        subprocess.run([*pip, "install", *NEEDS.split(), *editable], check=True)
        (work / "ready").touch()
    subprocess.run([*pip, "install", "--force-reinstall", "--no-deps", PLUGIN], check=True)
    for project in projects:
        project.unpack()
    return projects


def caught_faults(project, seed):
    """Faults that make some test fail, with all that do. Each trial is saved as it ends."""
    log = project.work / f"{project.name}-faults-{seed}.jsonl"
    tried = list(map(json.loads, log.read_text().splitlines())) if log.exists() else []
    baseline = _baseline(project)
    for kind, quota in zip(KINDS, QUOTAS[project.name], strict=True):
        sites = list(_sites(project, kind, baseline["lines"]))
        random.Random(seed).shuffle(sites)
        done = [fault for fault in tried if fault["kind"] == kind]
        for fault in sites[len(done) :]:
            if sum(bool(each["failed"]) for each in done) >= quota:
                break
            with project.seeded(fault):
                whole = project.pytest(*NO_PEERS, limit=SLOWEST)
                # A fault that hangs the suite or stops collection tells the methods not apart.
                failed = whole.failed if whole.status == 1 else []
                # A test that asserts on time can fail by chance on a busy machine.
                if 0 < len(failed) <= 3:
                    failed = project.pytest(*failed, limit=SLOWEST).failed
            done.append({**fault, "kind": kind, "failed": failed, "status": whole.status})
            with log.open("a") as file:
                print(json.dumps(done[-1]), file=file)
        yield from (fault for fault in done if fault["failed"])


def _baseline(project):
    """The time of a clean run, and the lines that pytest-cov saw run."""
    saved = project.work / f"{project.name}-baseline.json"
    if not saved.exists():
        report = project.work / "coverage.json"
        project.pytest("--cov=src", f"--cov-report=json:{report}")
        files = json.loads(report.read_text())["files"]
        clean = project.pytest(*NO_PEERS)
        assert clean.status == 0, project.printed
        lines = {file: data["executed_lines"] for file, data in files.items()}
        saved.write_text(json.dumps({"seconds": clean.seconds, "cpu": clean.cpu, "lines": lines}))
    return json.loads(saved.read_text())


def _sites(project, kind, executed):
    if kind == "data":
        yield from _data_sites(project)
        return
    for file in sorted(project.root.glob("src/**/*.py")):
        name, source = file.relative_to(project.root).as_posix(), file.read_bytes()
        starts = [0, *(match.end() for match in re.finditer(b"\n", source))]
        ran = set(executed.get(name, ()))
        for node, line, in_body in [] if name.endswith(NETWORKING) else _walk(ast.parse(source)):
            if in_body == (kind == "body") and line in ran and (new := _mutant(node, in_body)):
                start = starts[node.lineno - 1] + node.col_offset
                end = starts[node.end_lineno - 1] + node.end_col_offset
                yield {"file": name, "line": node.lineno, "bytes": [start, end], "new": new}


def _data_sites(project):
    """Ten words of each text file among the sources and tests."""
    for file in sorted([*project.root.glob("src/**/*"), *project.root.glob("tests/**/*")]):
        if file.suffix in (".txt", ".html", ".json", ".http", ".md") and "-info" not in str(file):
            name, content = file.relative_to(project.root).as_posix(), file.read_bytes()
            words = list(re.finditer(rb"[A-Za-z]{3,}", content))
            for word in random.Random(name).sample(words, min(len(words), 10)):
                line = content.count(b"\n", 0, word.start()) + 1
                yield {"file": name, "line": line, "bytes": word.span(), "new": "Zq"}


def _walk(node, line=0, in_body=False):
    """Each node that runs, with its statement's line and whether it is in a function's body."""
    line = node.lineno if isinstance(node, ast.stmt) else line
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if is_docstring or isinstance(node, ast.JoinedStr | ast.arg):
        return
    if isinstance(node, ast.Assign) and re.search("__all__|TypeVar", ast.unparse(node)):
        return
    yield node, line, in_body
    is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in ("annotation", "returns"):
                yield from _walk(child, line, in_body or (is_function and field == "body"))


def _mutant(node, in_body):
    """The faulty text to put in a node's place, if it has one."""
    match node:
        case ast.Constant(value=bool(value)):
            return repr(not value)
        case ast.Constant(value=int(value) | float(value)):
            return repr(value + 1)
        case ast.Constant(value=str(value)):
            return repr(value + "X")
        case ast.Compare(ops=[op]) if type(op) in SWAPS:
            changed = ast.Compare(node.left, [SWAPS[type(op)]()], node.comparators)
        case ast.BinOp(op=op) if type(op) in SWAPS:
            changed = ast.BinOp(node.left, SWAPS[type(op)](), node.right)
        case ast.BoolOp(op=op):
            changed = ast.BoolOp(SWAPS[type(op)](), node.values)
        case ast.UnaryOp(op=ast.Not()):
            changed = node.operand
        case ast.Expr(value=ast.Call()) if in_body:
            return "pass"
        case ast.Return(value=ast.Call() | ast.Name() | ast.Attribute()):
            return "return None"
        case _:
            return None
    return f"({ast.unparse(changed)})"


def _write(file, content):
    # Python's cache of compiled files goes by size and whole seconds, which could both stay.
    later = max(file.stat().st_mtime + 2, time.time())
    file.write_bytes(content)
    os.utime(file, (later, later))


def _confine(seconds):
    resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
    resource.setrlimit(resource.RLIMIT_CPU, (seconds // 4, seconds // 4))


def _cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
