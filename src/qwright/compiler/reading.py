"""Models from files: the LP format through HiGHS, and Qwright's JSON."""

import gzip
import lzma
import re
import tempfile
import zlib
from pathlib import Path
from typing import Any

import highspy
from scipy import sparse

from qwright.errors import InputError
from qwright.model import Comparison, Expr, Model, ModelError, dot, total

_COMMENT = re.compile(rb"\\\*.*?\*\\|\\[^\r\n]*")
_CONSTRAINTS = re.compile(r"^\s*(subject\s+to|such\s+that|s\.?t\.?)(?=\s)", re.I | re.M)
_QUADRATIC = re.compile(r"(?<![\w)])\[[^\]]*[*^][^\]]*\]")
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open}
_PLACEHOLDER = "qwright_quadratic_"


def read_model(path: str | Path) -> Model:
    """Read an .lp, .mps or .json file, plain or as .gz or .xz; any InputError names the file."""
    path = Path(path)
    opener = _OPENERS.get(path.suffix.lower())
    inner = Path(path.stem) if opener else path
    if (kind := inner.suffix.lower()) not in (".lp", ".mps", ".json"):
        raise InputError(
            f"{path}: a model must be an .lp file, an .mps file, or a .json file from Qwright."
        )
    try:
        with (opener or open)(path, "rb") as file:
            content = file.read()
        if kind == ".json":
            model = Model.from_json(content)
        elif kind == ".mps":
            model = _read_lp(content.decode("utf-8-sig"), inner.stem, kind)
        else:
            model = _read_lp(_COMMENT.sub(b"", content).decode("utf-8-sig"), inner.stem, kind)
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(
            f"Cannot read {path}: {getattr(error, 'strerror', None) or error}"
        ) from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8.") from error
    except ModelError as error:
        raise InputError(f"{path}: {error}") from error
    if not model.variables:
        raise InputError(f"{path}: the model has no variables.")
    return model


def _read_lp(text: str, name: str, kind: str) -> Model:
    text, brackets = _lift_quadratic_parts(text) if kind == ".lp" else (text, [])
    parsed, model = _parse(text, kind), Model(name)
    lp = parsed.lp_
    columns = _add_variables(model, lp)
    for number, bracket in enumerate(brackets):
        part = _parse(f"minimize\n{bracket}/2\nend")
        columns |= {n: model.continuous(n) for n in part.lp_.col_names_ if n not in columns}
        columns[f"{_PLACEHOLDER}{number}"] = 2 * _objective(part, columns)
    set_objective = model.maximize if lp.sense_ == highspy.ObjSense.kMaximize else model.minimize
    set_objective(_objective(parsed, columns))

    ordered, stored = [columns[name] for name in lp.col_names_], lp.a_matrix_
    rows = _matrix(stored, (lp.num_row_, lp.num_col_)).tocsr()
    bounds = zip(lp.row_names_, lp.row_lower_, lp.row_upper_, strict=True)
    for row, (label, lower, upper) in enumerate(bounds):
        span = slice(rows.indptr[row], rows.indptr[row + 1])
        expr = dot(rows.data[span].tolist(), [ordered[column] for column in rows.indices[span]])
        is_named = not label.startswith("HiGHS_R")
        model.require(Comparison(expr, lower, upper), label if is_named else None)
    return model


def _lift_quadratic_parts(text: str) -> tuple[str, list[str]]:
    """Set aside each `[ a * b ]` of a constraint: HiGHS reads them only as objectives."""
    brackets: list[str] = []

    def lift(match: re.Match[str]) -> str:
        brackets.append(match[0])
        return f" {_PLACEHOLDER}{len(brackets) - 1} " + "\n" * match[0].count("\n")

    start = found.end() if (found := _CONSTRAINTS.search(text)) else len(text)
    return text[:start] + _QUADRATIC.sub(lift, text[start:]), brackets


def _parse(text: str, kind: str = ".lp") -> Any:
    highs, log = highspy.Highs(), []
    highs.setOptionValue("log_to_console", False)
    highs.setOptionValue("small_matrix_value", 1e-12)
    highs.setOptionValue("large_matrix_value", 1e20)
    highs.cbLogging.subscribe(lambda event: log.append(event.message))
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "model" + kind)
        copy.write_bytes(text.encode())
        status = highs.readModel(str(copy))
    # What HiGHS merely warns that it ignores would silently change the problem.
    faults = [line for line in log if line.startswith("ERROR") or "ignored" in line]
    if faults or status == highspy.HighsStatus.kError:
        raise ModelError(_one_line(faults[0]) if faults else "this is not an LP file.")
    return highs.getModel()


def _one_line(report: str) -> str:
    cause = report.splitlines()[0].split(":", 1)[-1].strip().removesuffix(" by HiGHS")
    if place := re.search(r"^\s*(\d+) \|(.*)$", report, re.M):
        cause = f"line {place[1]} ({place[2].strip():.80}): {cause}"
    if "ignored" in cause:
        return f"{cause} by the LP reader, which would change the problem. Rewrite it."
    advice = re.search(r"= help: (.*)", report)
    return f"{cause}; {advice[1]}." if advice else f"{cause}."


def _add_variables(model: Model, lp: Any) -> dict[str, Expr]:
    kinds = lp.integrality_ or [highspy.HighsVarType.kContinuous] * lp.num_col_
    columns = {}
    for name, kind, lower, upper in zip(
        lp.col_names_, kinds, lp.col_lower_, lp.col_upper_, strict=True
    ):
        if name.startswith(_PLACEHOLDER):
            continue
        # Some writers carry the objective's constant on a fixed continuous variable.
        is_fixed = kind == highspy.HighsVarType.kContinuous and lower == upper and lower % 1 == 0
        if kind == highspy.HighsVarType.kInteger or is_fixed:
            columns[name] = model.integer(name, lower, upper)
        elif kind == highspy.HighsVarType.kContinuous:
            columns[name] = model.continuous(name, lower, upper)
        else:
            raise ModelError(f"the variable {name!r} is semi-continuous, which cannot be read.")
    return columns


def _objective(parsed: Any, columns: dict[str, Expr]) -> Expr:
    lp, hessian = parsed.lp_, parsed.hessian_
    variables = [columns[name] for name in lp.col_names_]
    linear = dot(lp.col_cost_, variables) + float(lp.offset_)
    if not hessian.dim_:
        return linear
    # HiGHS keeps the lower triangle of H, for the term x'Hx / 2.
    lower = _matrix(hessian, (hessian.dim_, hessian.dim_)).tocoo()
    entries = zip(lower.row.tolist(), lower.col.tolist(), lower.data.tolist(), strict=True)
    return linear + total(
        variables[i] * variables[j] * (h / 2 if i == j else h) for i, j, h in entries
    )


def _matrix(stored: Any, shape: tuple[int, int]) -> sparse.csc_array:
    return sparse.csc_array((stored.value_, stored.index_, stored.start_), shape=shape, dtype=float)
