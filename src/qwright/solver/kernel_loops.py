"""The kernel's compiled loops."""

import numpy as np
from numba import njit


@njit(cache=True, fastmath=True)
def phase(state, diagonal, gamma):
    for k in range(state.size):
        state[k] *= complex(np.cos(gamma * diagonal[k]), -np.sin(gamma * diagonal[k]))


@njit(cache=True, fastmath=True)
def mix(state, beta):
    c, s = np.cos(beta), -1j * np.sin(beta)
    stride = 1
    while stride < state.size:
        for base in range(0, state.size, 2 * stride):
            for k in range(base, base + stride):
                a, b = state[k], state[k + stride]
                state[k], state[k + stride] = c * a + s * b, c * b + s * a
        stride *= 2


@njit(cache=True, fastmath=True)
def mixer_slope(left, right):
    total = 0.0
    stride = 1
    while stride < left.size:
        for k in range(left.size):
            total += (left[k].conjugate() * right[k ^ stride]).imag
        stride *= 2
    return total
