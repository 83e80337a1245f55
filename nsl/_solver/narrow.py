"""Kernel values for rows of few features, where a call to BLAS would outlast the product.

The rows are transposed, so that the loops run along them and vectorise.
"""

import numpy as np

from nsl._solver.jit import compiled, inlined
from nsl._solver.kernel import Formula, apply_to_row
from nsl._typing import Array

#: Up to this many features, these loops beat BLAS even on a large block.
MAX_WIDTH = 16
_TILE = 256


@inlined
def kernel_row(
    formula: Formula,
    point: Array,
    term: float,
    columns: Array,
    terms: Array,
    start: int,
    out: Array,
) -> None:
    """Fill `out` with the kernel between `point` and the transposed rows from `start` on."""
    stop, odd = start + len(out), len(point) % 2
    first, factor = columns[0, start:stop], point[0]
    second, other = columns[1 - odd, start:stop], np.float32(0) if odd else point[1]
    for j in range(len(out)):
        out[j] = factor * first[j] + other * second[j]
    for k in range(2 - odd, len(point), 2):  # Two at a time halve the traffic through the sum.
        first, factor = columns[k, start:stop], point[k]
        second, other = columns[k + 1, start:stop], point[k + 1]
        for j in range(len(out)):
            out[j] += factor * first[j] + other * second[j]
    apply_to_row(out, formula, term, terms[start:stop])


@compiled
def expand(
    formula: Formula, origin: Array, vectors: Array, vector_terms: Array, coef: Array, X: Array
) -> Array:
    """Return ``coef @ kernel(vectors, X - origin)``, skipping the zeros of `coef`."""
    values = np.zeros((len(coef), len(X)))
    columns, terms, memory = np.empty((X.shape[1], _TILE)), np.empty(_TILE), np.empty(_TILE)
    for start in range(0, len(X), _TILE):
        tile = X[start : start + _TILE]
        row = memory[: len(tile)]
        for j in range(len(tile)):
            terms[j] = 0
        for k in range(len(origin)):
            for j in range(len(tile)):
                columns[k, j] = value = tile[j, k] - origin[k]
                terms[j] += formula.gamma * value**2
        for i in range(len(vectors)):
            kernel_row(formula, vectors[i], vector_terms[i], columns, terms, 0, row)
            for output in range(len(coef)):
                factor = coef[output, i]
                if factor != 0:
                    for j in range(len(row)):
                        values[output, np.uint64(start + j)] += factor * row[j]
    return values
