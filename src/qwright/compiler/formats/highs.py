"""A prepared file, through HiGHS's reader, to a model."""

import re
import tempfile
from pathlib import Path
from typing import Any

import highspy
from scipy import sparse

from qwright.compiler.formats.prepared import Indicator, OrderedSet, Prepared
from qwright.model import Comparison, Expr, Model, ModelError, dot, maximum, total

_KIND = highspy.HighsVarType
# The LP format takes `x/2`, and the end of `1,5x`, for new variables.
_ARITHMETIC = re.compile(r",\d.*|(.+)/[\d.]+")
# An integer's bound that is fractional or infinite is said to be ignored, but is kept.
_FAULT = re.compile(
    r"ERROR|WARNING:(?!.*ignored 0 duplicate values and).*(ignor|same name|uplicate)"
)


def parse_model(prepared: Prepared, name: str) -> Model:
    parsed = _parse(prepared)
    lp, model = parsed.lp_, Model(name)
    names = lp.col_names_
    variables = _add_variables(model, prepared, lp)
    # A placeholder for an indicator adds nothing to its row.
    columns = variables | {key: total([]) for key in prepared.indicators if key not in variables}
    products = {key: _products(model, prepared, key, variables) for key in prepared.products}
    ordered = [products[key] if key not in columns else columns[key] for key in names]

    maximize = prepared.maximize or lp.sense_ == highspy.ObjSense.kMaximize
    model.set_objective("maximize" if maximize else "minimize", _objective(parsed, ordered))

    rows = _matrix(lp.a_matrix_, (lp.num_row_, lp.num_col_)).tocsr()
    labels = lp.row_names_
    is_mps = prepared.suffix == ".mps"
    if is_mps and (unknown := (products.keys() | prepared.indicators.keys()) - set(labels)):
        raise ModelError(f"there is no row named {prepared.restored(min(unknown))!r}.")
    for row, (label, lower, upper) in enumerate(
        zip(labels, lp.row_lower_, lp.row_upper_, strict=True)
    ):
        span = slice(rows.indptr[row], rows.indptr[row + 1])
        used = rows.indices[span].tolist()
        expr = dot(rows.data[span].tolist(), [ordered[column] for column in used])
        if is_mps and label in products:
            expr += products[label]
        comparison = Comparison(expr, lower, upper)
        title = None if label.startswith("HiGHS_R") else prepared.restored(label)
        keys = [label] if is_mps else [names[column] for column in used]
        match [prepared.indicators[key] for key in keys if key in prepared.indicators]:
            case []:
                model.require(comparison, title)
            case [indicator]:
                switch = _declared(prepared, variables, indicator.variable)
                _add_indicator(model, switch, indicator, comparison, title or f"row {row + 1}")
            case _:
                raise ModelError(f"the row {title or row + 1!r} has more than one indicator.")
    _add_gaps(model, prepared, lp, variables)
    for number, ordered_set in enumerate(prepared.sets, 1):
        _add_set(model, prepared, variables, ordered_set, number)
    return model


def _parse(prepared: Prepared) -> Any:
    highs, log = highspy.Highs(), []
    highs.setOptionValue("log_to_console", False)
    highs.setOptionValue("small_matrix_value", 1e-12)
    highs.setOptionValue("large_matrix_value", 1e20)
    highs.cbLogging.subscribe(lambda event: log.append(event.message))
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "model" + prepared.suffix)
        copy.write_bytes(prepared.text.encode())
        status = highs.readModel(str(copy))
    # What HiGHS merely warns that it ignores would silently change the problem.
    faults = [line.replace(str(copy), "the file") for line in log if _FAULT.match(line)]
    if faults:
        raise _explained(prepared, faults[0])
    if status == highspy.HighsStatus.kError:
        raise ModelError(f"this is not an {prepared.suffix[1:].upper()} file.")
    return highs.getModel()


def _explained(prepared: Prepared, report: str) -> ModelError:
    cause = report.splitlines()[0].split(":", 1)[-1].strip().removesuffix(" by HiGHS")
    if "at/below tolerance" in cause:
        cause = "a coefficient is 1e-12 or less, too small for the solvers; rescale its row"
    elif "ignor" in cause:
        cause += " by the reader, which would change the problem; rewrite it"
    elif advice := re.search(r"= help: (.*)", report):
        cause += f"; {advice[1]}"
    if place := re.search(r"^\s*(\d+) \|", report, re.M):
        return prepared.fault(int(place[1]), cause)
    return ModelError(f"{prepared.restored(cause)}.")


def _columns(lp: Any) -> Any:
    kinds = lp.integrality_ or [_KIND.kContinuous] * lp.num_col_
    return zip(lp.col_names_, kinds, lp.col_lower_, lp.col_upper_, strict=True)


def _add_variables(model: Model, prepared: Prepared, lp: Any) -> dict[str, Expr]:
    variables, is_lp = {}, prepared.suffix == ".lp"
    for key, kind, lower, upper in _columns(lp):
        if is_lp and (key in prepared.products or key in prepared.indicators):
            continue
        if key in prepared.headings:
            cause = f"the variable {key!r} cannot be told from the section of that name; rename it"
            raise prepared.fault(prepared.headings[key], cause)
        if is_lp and (slip := _ARITHMETIC.fullmatch(key)) and slip[1] in (None, *lp.col_names_):
            raise ModelError(f"{key!r} would be read as a name; write numbers as in 0.5 x.")
        if key in prepared.binaries:  # HiGHS lets Bounds widen a binary.
            lower, upper = max(lower, 0), min(upper, 1)
        if kind in (_KIND.kSemiContinuous, _KIND.kSemiInteger):
            lower, upper = min(lower, 0), max(upper, 0)
        # Some writers carry the objective's constant on a fixed continuous variable.
        is_whole = kind in (_KIND.kInteger, _KIND.kSemiInteger) or (
            lower == upper and lower % 1 == 0
        )
        add = model.integer if is_whole else model.continuous
        variables[key] = add(prepared.restored(key), lower, upper)
    return variables


def _declared(prepared: Prepared, variables: dict[str, Expr], key: str) -> Expr:
    if key not in variables:
        raise ModelError(f"the variable {prepared.restored(key)!r} is used but never declared.")
    return variables[key]


def _products(model: Model, prepared: Prepared, key: str, variables: dict[str, Expr]) -> Expr:
    if prepared.suffix == ".lp":  # There, to use a variable is to declare it.
        for name in (name for _, *pair in prepared.products[key] for name in pair):
            if name not in variables:
                variables[name] = model.continuous(prepared.restored(name))
    return total(
        _declared(prepared, variables, first) * _declared(prepared, variables, second) * size
        for size, first, second in prepared.products[key]
    )


def _add_indicator(
    model: Model, switch: Expr, indicator: Indicator, row: Comparison, name: str
) -> None:
    if not switch.is_whole or not 0 <= min(switch.bounds()) <= max(switch.bounds()) <= 1:
        raise ModelError(f"the indicator variable of {name!r} must be binary.")
    literal = switch if indicator.value else 1 - switch
    if indicator.direction != "only if":
        model.implies(literal, row, name)
    if indicator.direction != "if":
        if not row.expr.is_whole:
            raise ModelError(
                f"{name!r} says when its row must fail, which needs whole coefficients and "
                "variables. Write two indicators, with a margin between them."
            )
        model.implies(row, literal, name)


def _add_gaps(model: Model, prepared: Prepared, lp: Any, variables: dict[str, Expr]) -> None:
    """Keep each semi-continuous variable out of the gap between 0 and its range."""
    for key, kind, lower, upper in _columns(lp):
        if kind in (_KIND.kSemiContinuous, _KIND.kSemiInteger):
            x, name = variables[key], f"{prepared.restored(key)} is 0 or within its bounds"
            if lower > 0:
                model.implies(x > 0, x >= lower, name)
            if upper < 0:
                model.implies(x < 0, x <= upper, name)


def _add_set(
    model: Model, prepared: Prepared, variables: dict[str, Expr], chosen: OrderedSet, number: int
) -> None:
    in_order = sorted(chosen.members, key=lambda member: member[0])
    members = [_declared(prepared, variables, key) for _, key in in_order]
    sizes = [x if x.bounds()[0] >= 0 else abs(x) for x in members]
    name, width = prepared.restored(chosen.name) or f"special ordered set {number}", chosen.width
    if width == 1 and all(x.is_whole and x.bounds() == (0, 1) for x in members):
        model.require(total(members) <= 1, name)
    elif windows := [total(sizes[i : i + width]) for i in range(len(sizes) - width + 1)]:
        model.require(total(sizes) <= maximum(windows), name)


def _objective(parsed: Any, variables: list[Expr]) -> Expr:
    lp, hessian = parsed.lp_, parsed.hessian_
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
