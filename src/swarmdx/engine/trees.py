"""Decision trees as flat arrays, and the sum of their leaves."""

from typing import NamedTuple

import numpy as np

from swarmdx.engine.compiler import compiled
from swarmdx.engine.shapes import check_shape


class Nodes(NamedTuple):
    """Trees on binned columns, end to end."""

    roots: np.ndarray  # (trees,)
    column: np.ndarray  # -1 in a leaf
    cut: np.ndarray  # bins up to this go left
    left: np.ndarray  # the right child follows the left; in a leaf, its row of `values`
    values: np.ndarray  # (leaves, outputs)


def leaf_sums(
    roots: np.ndarray,
    column: np.ndarray,
    cut: np.ndarray,
    left: np.ndarray,
    values: np.ndarray,
    X: np.ndarray,
) -> np.ndarray:
    """(rows, outputs): the summed values of the leaves that each row reaches."""
    check_shape("X", X[:, : column.max() + 1], None, column.max() + 1)
    sums = np.zeros((len(X), values.shape[1]))
    # Copies, so that one compiled version serves arrays of any origin.
    indices = (np.array(each, dtype=np.intp) for each in (roots, column, left))
    _sum_leaves(*indices, *(np.array(each, dtype=np.float64, order="C") for each in (cut, values, X)), sums)
    return sums


@compiled
def _sum_leaves(
    roots: np.ndarray,
    column: np.ndarray,
    left: np.ndarray,
    cut: np.ndarray,
    values: np.ndarray,
    X: np.ndarray,
    sums: np.ndarray,
) -> None:
    for root in roots:
        for row in range(len(X)):
            node = root
            while column[node] >= 0:
                node = left[node] + (X[row, column[node]] > cut[node])
            for output in range(values.shape[1]):
                sums[row, output] += values[left[node], output]
