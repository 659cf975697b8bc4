"""The compiled loops that build chains of steps, and score subsets of moves on the true problem."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np
from numba import njit

from qwright.compiler.arrays import Flags, Floats, Indices, SparseLines
from qwright.solver.kernel_cache import compiled

_F = TypeVar("_F")
# With no reference counts: counting those of a trial's arrays would cost more than a step.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_loop = compiled(**_OPTIONS)
# Python cannot call these, which spares most of the time that compiling takes.
_inner: Callable[[_F], _F] = njit(no_cpython_wrapper=True, **_OPTIONS)

# A chain repairs at most this many rows, and weighs at most this many variables for each.
MAX_REPAIRS, MAX_CANDIDATES = 16, 100
OBJECTIVE, PENALTY, BROKEN, WORK = range(4)


class Trial(NamedTuple):
    """A problem, and a point that can be changed and then put back to `origin`.

    Each square of the objective is one more row, with no bounds but with a `square_weight`.
    """

    rows: SparseLines
    columns: SparseLines
    pairs: SparseLines
    curvatures: Floats
    square_weights: Floats
    lower: Floats
    upper: Floats
    tolerances: Floats
    low: Floats
    high: Floats
    continuous: Flags
    # A product's two factors, or -1; and for each variable, the products that hold it, in order.
    factors: Indices
    dependents: SparseLines
    # The variable that each row defines, or -1.
    defines: Indices
    # Of a slack in bits, the row defines the largest. This leads from each to the next, or is -1.
    next_digits: Indices
    weights: Floats
    origin: Floats
    origin_activities: Floats
    x: Floats
    activities: Floats
    fields: Floats
    # Of the variables that were set: their count, then their numbers.
    touched: Indices
    is_touched: Flags
    # The change from the origin in OBJECTIVE, PENALTY and BROKEN rows, and the WORK done.
    totals: Floats


@_loop
def score(trial: Trial, moves: SparseLines, subsets: SparseLines, totals: Floats) -> None:
    """Give each subset of the moves its line of `totals`, which is infinite if they collide."""
    for subset in range(len(totals)):
        totals[subset, OBJECTIVE] = totals[subset, PENALTY] = totals[subset, BROKEN] = math.inf
        if apply(trial, moves, subsets.places[subsets.starts[subset] : subsets.starts[subset + 1]]):
            for kind in range(3):
                totals[subset, kind] = trial.totals[kind]
        undo(trial)


@_loop
def apply(trial: Trial, moves: SparseLines, chosen: Indices) -> bool:
    """Add these moves, and let defined variables follow. False if a variable leaves its range."""
    for move in chosen:
        for entry in range(moves.starts[move], moves.starts[move + 1]):
            j = moves.places[entry]
            _assign(trial, j, trial.x[j] + moves.entries[entry])
    for place in range(1, trial.touched[0] + 1):
        j = trial.touched[place]
        if trial.factors[j, 0] < 0 and not trial.low[j] <= trial.x[j] <= trial.high[j]:
            if not trial.continuous[j]:
                return False
            _assign(trial, j, min(max(trial.x[j], trial.low[j]), trial.high[j]))
    for place in range(1, trial.touched[0] + 1):
        j = trial.touched[place]
        for row in trial.columns.places[trial.columns.starts[j] : trial.columns.starts[j + 1]]:
            if trial.defines[row] >= 0:
                follow(trial, trial.defines[row])
    return True


@_loop
def undo(trial: Trial) -> None:
    for j in trial.touched[1 : trial.touched[0] + 1]:
        _set(trial, j, trial.origin[j])
        trial.is_touched[j] = False
    trial.touched[0] = 0
    trial.totals[OBJECTIVE] = trial.totals[PENALTY] = trial.totals[BROKEN] = 0.0


@_loop
def follow(trial: Trial, j: int) -> bool:
    """Give a defined variable the best value that its rows allow. Return whether it changed."""
    if trial.next_digits[j] >= 0:
        return _spell(trial, j)
    least, most, value = -math.inf, math.inf, trial.x[j]
    for entry in range(trial.columns.starts[j], trial.columns.starts[j + 1]):
        row, slope = trial.columns.places[entry], trial.columns.entries[entry]
        slack = 0.0 if trial.continuous[j] else trial.tolerances[row]
        first = value + (trial.lower[row] - slack - trial.activities[row]) / slope
        second = value + (trial.upper[row] + slack - trial.activities[row]) / slope
        least, most = max(least, min(first, second)), min(most, max(first, second))
    best = value + _free_step(trial, j)
    if not trial.continuous[j]:
        least, most, best = np.ceil(least), np.floor(most), np.rint(best)
    best = min(max(min(max(best, least), most), trial.low[j]), trial.high[j])
    if not 1e-9 < abs(best - value) < math.inf:
        return False
    _assign(trial, j, best)
    return True


@_loop
def chains(
    trial: Trial, firsts: Indices, broken: Indices, seed: int, work: int, found: SparseLines
) -> int:
    """Write a chain for each first variable into `found`, while work lasts. Return how many."""
    np.random.seed(seed)
    trial.totals[WORK], count, size = 0.0, 0, 0
    for first in firsts:
        strictness, skipped = 100 ** _random(), 0.5 * _random() ** 2
        repairs = MAX_REPAIRS
        if len(broken):
            repairs = int((MAX_REPAIRS + 1) ** _random()) - 1
        if len(broken) and _random() < 0.5:
            _repair(trial, broken[int(_random() * len(broken))], first, strictness, skipped)
        else:
            _assign(trial, first, _first_value(trial, first))
        eager = _random() < 0.7
        while repairs:
            row = _worsened_row(trial)
            if row < 0:
                break
            defined = trial.defines[row]
            if eager and defined >= 0 and defined != first and follow(trial, defined):
                continue
            repairs = repairs - 1 if _repair(trial, row, first, strictness, skipped) else 0
        for j in trial.touched[1 : trial.touched[0] + 1]:
            if trial.x[j] != trial.origin[j] and size < len(found.places):
                found.places[size], found.entries[size] = j, trial.x[j] - trial.origin[j]
                size += 1
        undo(trial)
        if size == len(found.places) or (count > 50 and trial.totals[WORK] > work):
            break
        count += 1
        found.starts[count] = size
    return count


@_inner
def _spell(trial: Trial, largest: int) -> bool:
    """Write in a slack's bits what their equality lacks. Return whether any changed."""
    starts, weights = trial.columns.starts, trial.columns.entries
    row, changed = trial.columns.places[starts[largest]], False
    need, j = trial.lower[row] - trial.activities[row], largest
    while j >= 0:
        need, j = need + weights[starts[j]] * trial.x[j], trial.next_digits[j]
    j = largest
    while j >= 0:
        digit = 1.0 if need / weights[starts[j]] > 1 - 1e-12 else 0.0
        changed |= digit != trial.x[j]
        _set(trial, j, digit)
        need, j = need - weights[starts[j]] * digit, trial.next_digits[j]
    return changed


@_inner
def _random() -> float:
    return np.random.random()


@_inner
def _first_value(trial: Trial, j: int) -> float:
    """One unit away, or a step of any order of size, or where the objective alone is least."""
    value, low, high, chance = trial.x[j], trial.low[j], trial.high[j], _random()
    step = np.rint(_free_step(trial, j)) if chance < 0.2 and high - low > 1 else 0.0
    if not 0 < abs(step) < math.inf:
        reach = 2 * min(high - low, 100 + 4 * abs(value))
        step = 1.0 if chance < 0.5 else np.ceil(reach ** _random())
        if value >= high or (value > low and _random() < 0.5):
            step = -step
    return float(min(max(value + step, low), high))


@_inner
def _free_step(trial: Trial, j: int) -> float:
    """The step to the objective's least value along one variable, which may be infinite."""
    slope, curvature = trial.fields[j], trial.curvatures[j]
    for entry in range(trial.columns.starts[j], trial.columns.starts[j + 1]):
        row, coefficient = trial.columns.places[entry], trial.columns.entries[entry]
        slope += 2 * trial.square_weights[row] * coefficient * trial.activities[row]
        curvature += 2 * trial.square_weights[row] * coefficient**2
    return float(-slope / max(curvature, 0.0)) if slope else 0.0


@_inner
def _worsened_row(trial: Trial) -> int:
    for j in trial.touched[1 : trial.touched[0] + 1]:
        for row in trial.columns.places[trial.columns.starts[j] : trial.columns.starts[j + 1]]:
            now = _violation(trial, row, trial.activities[row])
            if now and now > 1e-9 + _violation(trial, row, trial.origin_activities[row]):
                return int(row)
    return -1


@_inner
def _repair(trial: Trial, row: int, first: int, strictness: float, skipped: float) -> bool:
    """Step the variable that mends the row most cheaply, never turning one back."""
    activity, start = trial.activities[row], trial.rows.starts[row]
    need = min(max(activity, trial.lower[row]), trial.upper[row]) - activity
    length, is_equality = trial.rows.starts[row + 1] - start, trial.lower[row] == trial.upper[row]
    best, best_value, least, weighed, offset = -1, 0.0, math.inf, 0, int(_random() * length)
    for place in range(length):
        entry = start + (offset + place) % length
        j, slope = trial.rows.places[entry], trial.rows.entries[entry]
        while trial.factors[j, 0] >= 0:
            side = int(_random() < 0.5)
            j, other = trial.factors[j, side], trial.factors[j, 1 - side]
            slope *= trial.x[other] * (2 if j == other else 1)
        step = need / (slope or trial.rows.entries[entry])
        if not trial.continuous[j]:
            size = np.rint(abs(step)) if is_equality else np.ceil(abs(step) - 1e-9)
            step = math.copysign(max(size, 1.0), step)
        value = min(max(trial.x[j] + step, trial.low[j]), trial.high[j])
        turns_back = step * (trial.x[j] - trial.origin[j]) < 0 and j != trial.defines[row]
        if value == trial.x[j] or j == first or turns_back:
            continue
        cost = _cost(trial, j, value, strictness)
        if cost < least and (best < 0 or _random() >= skipped):
            best, best_value, least = j, value, cost
        weighed += 1
        if weighed == MAX_CANDIDATES:
            break
    trial.totals[WORK] += length
    if best >= 0:
        _assign(trial, best, best_value)
    return best >= 0


@_inner
def _cost(trial: Trial, j: int, value: float, strictness: float) -> float:
    """What a step would add to the objective, and to the penalty times `strictness`."""
    totals, old = trial.totals, trial.x[j]
    if trial.dependents.starts[j] == trial.dependents.starts[j + 1]:
        objective, penalty, _ = _effect(trial, j, value - old)
        return objective + strictness * penalty
    before = totals[OBJECTIVE] + strictness * totals[PENALTY]
    _assign(trial, j, value)
    cost = totals[OBJECTIVE] + strictness * totals[PENALTY] - before
    _assign(trial, j, old)
    return float(cost)


@_inner
def _assign(trial: Trial, j: int, value: float) -> None:
    _set(trial, j, value)
    for k in trial.dependents.places[trial.dependents.starts[j] : trial.dependents.starts[j + 1]]:
        _set(trial, k, trial.x[trial.factors[k, 0]] * trial.x[trial.factors[k, 1]])


@_inner
def _set(trial: Trial, j: int, value: float) -> None:
    step = value - trial.x[j]
    if not step:
        return
    if not trial.is_touched[j]:
        trial.is_touched[j] = True
        trial.touched[0] += 1
        trial.touched[trial.touched[0]] = j
    for kind, change in enumerate(_effect(trial, j, step)):
        trial.totals[kind] += change
    trial.x[j] = value
    for entry in range(trial.columns.starts[j], trial.columns.starts[j + 1]):
        trial.activities[trial.columns.places[entry]] += step * trial.columns.entries[entry]
    for entry in range(trial.pairs.starts[j], trial.pairs.starts[j + 1]):
        trial.fields[trial.pairs.places[entry]] += step * trial.pairs.entries[entry]
    trial.totals[WORK] += (trial.pairs.starts[j + 1] - trial.pairs.starts[j]) / 4


@_inner
def _effect(trial: Trial, j: int, step: float) -> tuple[float, float, float]:
    objective, penalty, broken = step * (trial.fields[j] + step * trial.curvatures[j] / 2), 0.0, 0.0
    for entry in range(trial.columns.starts[j], trial.columns.starts[j + 1]):
        row, rise = trial.columns.places[entry], step * trial.columns.entries[entry]
        activity = trial.activities[row]
        before, after = _violation(trial, row, activity), _violation(trial, row, activity + rise)
        objective += trial.square_weights[row] * rise * (2 * activity + rise)
        penalty += trial.weights[row] * (after - before)
        broken += int(after > 0) - int(before > 0)
    trial.totals[WORK] += 5 + trial.columns.starts[j + 1] - trial.columns.starts[j]
    return objective, penalty, broken


@_inner
def _violation(trial: Trial, row: int, activity: float) -> float:
    amount = max(trial.lower[row] - activity, activity - trial.upper[row])
    return float(amount) if amount > trial.tolerances[row] else 0.0
