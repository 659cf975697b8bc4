"""The kernel's compiled loops.

Amplitude k is stored times i^(ones in k). That changes no probability and commutes with the cost,
and it makes exp(−iβX) a real rotation, the same on the real and the imaginary part. A rotation is
cos β times (1 + tan β times a quarter turn): one multiply-add a qubit, and one scaling a pass. No
float's cosine is 0, and a pass is too short for the tangents to overflow.

`planes` holds those two parts of the state and, for a gradient, of the adjoint state too. Each loop
works on one share of the indices, so that threads can split the work, and checks no bounds.
"""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numba import njit
from numpy.typing import NDArray

from qwright.solver.kernel_cache import compiled
from qwright.solver.kernel_vectors import (
    ROW,
    ROWS,
    WIDTH,
    load,
    quarter_turn,
    rounded,
    shear,
    store,
    total,
)

Floats = NDArray[np.float64]
Vector = Any
_F = TypeVar("_F")
_loop = compiled(nogil=True)
_step: Callable[[_F], _F] = njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)

# Taylor coefficients, highest first: exact to rounding within ±π/4.
_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in reversed(range(8)))
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in reversed(range(9)))
# Row m is the real part of i^(m + ones in k), and so row m − 1 is its imaginary part.
_POWERS = np.array([[(1j ** (m + k.bit_count())).real for k in range(WIDTH)] for m in range(4)])


@_loop
def prepare(planes: Floats, start: int, stop: int, amplitude: float) -> float:
    """Write the uniform state."""
    for at in range(start, stop, WIDTH):
        ones, rest = 0, at
        while rest:
            ones, rest = ones + 1, rest & (rest - 1)
        store(planes[0], at, ROW, amplitude * load(_POWERS[ones % 4], 0, ROW))
        store(planes[1], at, ROW, amplitude * load(_POWERS[(ones - 1) % 4], 0, ROW))
    return 0.0


@_loop
def sweep(
    planes: Floats, start: int, stop: int, diagonal: Floats, gamma: float, beta: float
) -> tuple[float, float]:
    """Apply the cost, then mix the qubits within the share. Returns the slopes by γ and by β.

    A span is mixed as soon as its eighths are, while it is still in the nearest cache that fits it.
    """
    cos, tan = math.cos(beta), math.tan(beta)
    # The first pass takes three to five qubits, leaving whole groups of three.
    first_span = stop - start
    while first_span > WIDTH:
        first_span //= ROWS
    by_gamma = by_beta = 0.0
    for at in range(start, stop, WIDTH):
        by_gamma += _apply_cost(planes, at, load(diagonal, at, ROW), gamma)
        by_beta += _mix_vector(planes, at, first_span, cos, tan)
        end, stride = at + WIDTH, first_span
        while stride < stop - start and end & (ROWS * stride - 1) == 0:
            first = end - ROWS * stride
            by_beta += mix_rows(planes, first, first + stride, stride, cos, tan)
            stride *= ROWS
    return by_gamma, by_beta


@_loop
def mix_rows(planes: Floats, start: int, stop: int, stride: int, cos: float, tan: float) -> float:
    """Mix the three qubits that choose among 8 rows, `stride` apart. Returns the slope by β."""
    slope, scale = 0.0, cos * cos * cos
    for part in range(2):
        for at in range(start, stop, ROW):
            state = load(planes[part], at, stride)
            store(planes[part], at, stride, scale * _shear_rows(state, WIDTH, tan))
            if len(planes) > 2:
                adjoint = load(planes[part + 2], at, stride)
                store(planes[part + 2], at, stride, scale * _shear_rows(adjoint, WIDTH, tan))
                slope += total(adjoint * _turn_rows(state, WIDTH))
    return slope


@_loop
def measure(planes: Floats, start: int, stop: int, diagonal: Floats) -> float:
    """The mean cost. The adjoint state, if any, becomes the cost times the state."""
    mean = 0.0
    for at in range(start, stop, WIDTH):
        values = load(diagonal, at, ROW)
        real, imaginary = load(planes[0], at, ROW), load(planes[1], at, ROW)
        mean += total(values * (real * real + imaginary * imaginary))
        if len(planes) > 2:
            store(planes[2], at, ROW, values * real)
            store(planes[3], at, ROW, values * imaginary)
    return mean


@_loop
def cost_slope(planes: Floats, start: int, stop: int, diagonal: Floats) -> float:
    """The slope by γ alone."""
    slope = 0.0
    for at in range(start, stop, WIDTH):
        slope += _cost_slope(planes, at, load(diagonal, at, ROW))
    return slope


@_step
def _cost_slope(planes: Floats, at: int, costs: Vector) -> float:
    real, imaginary = load(planes[0], at, ROW), load(planes[1], at, ROW)
    overlap = load(planes[2], at, ROW) * imaginary - load(planes[3], at, ROW) * real
    slope: float = total(costs * overlap)
    return slope


@_step
def _apply_cost(planes: Floats, at: int, costs: Vector, gamma: float) -> float:
    cos, sin = _cos_sin(gamma / math.tau * costs)
    for part in range(0, len(planes), 2):
        real, imaginary = load(planes[part], at, ROW), load(planes[part + 1], at, ROW)
        store(planes[part], at, ROW, cos * real + sin * imaginary)
        store(planes[part + 1], at, ROW, cos * imaginary - sin * real)
    return _cost_slope(planes, at, costs) if len(planes) > 2 else 0.0


@_step
def _cos_sin(turns: Vector) -> tuple[Vector, Vector]:
    """A quarter of the angle goes through the series, and is then doubled twice."""
    angle = math.tau / 4 * (turns - rounded(turns))
    square = angle * angle
    cos, sin = _COSINE[1] + _COSINE[0] * square, _SINE[1] + _SINE[0] * square
    for k in range(2, len(_COSINE)):
        cos = _COSINE[k] + cos * square
    for k in range(2, len(_SINE)):
        sin = _SINE[k] + sin * square
    sin = sin * angle
    for _ in range(2):
        twice = sin + sin
        cos, sin = 1.0 - twice * sin, twice * cos
    return cos, sin


@_step
def _mix_vector(planes: Floats, at: int, span: int, cos: float, tan: float) -> float:
    """Mix the qubits below `span` among 32 neighbouring amplitudes."""
    scale = cos * cos * cos * (cos if span > 8 else 1.0) * (cos if span > 16 else 1.0)
    for part in range(len(planes)):
        vector = shear(shear(load(planes[part], at, ROW), 0, tan), 1, tan)
        store(planes[part], at, ROW, scale * _shear_rows(vector, span, tan))
    slope = 0.0
    for part in range(2, len(planes)):
        state = load(planes[part - 2], at, ROW)
        turned = quarter_turn(state, 0) + quarter_turn(state, 1)
        slope += total(load(planes[part], at, ROW) * (turned + _turn_rows(state, span)))
    return slope


@_step
def _shear_rows(vector: Vector, span: int, tan: float) -> Vector:
    vector = shear(vector, 2, tan)
    if span > 8:
        vector = shear(vector, 3, tan)
    if span > 16:
        vector = shear(vector, 4, tan)
    return vector


@_step
def _turn_rows(vector: Vector, span: int) -> Vector:
    """The generator of `_shear_rows`."""
    turned = quarter_turn(vector, 2)
    if span > 8:
        turned = turned + quarter_turn(vector, 3)
    if span > 16:
        turned = turned + quarter_turn(vector, 4)
    return turned
