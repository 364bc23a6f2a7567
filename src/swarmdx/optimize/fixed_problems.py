"""The classic test functions F14 to F23, each of which has its own number of dimensions."""

from functools import partial

import numpy as np

from swarmdx.optimize.problems import Box, Objective, Problem

_FOXHOLES = np.array([(x, y) for y in range(-32, 33, 16) for x in range(-32, 33, 16)], dtype=float)
_KOWALIK_A = np.array([1957, 1947, 1735, 1600, 844, 627, 456, 342, 323, 235, 246]) / 1e4
_KOWALIK_B = 1 / np.array([0.25, 0.5, 1, 2, 4, 6, 8, 10, 12, 14, 16])
_HARTMANN_DEPTHS = np.array([1, 1.2, 3, 3.2])
_HARTMANN_3 = np.array(  # the wells' steepness, then their centres
    [
        [[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]],
        [
            [0.3689, 0.117, 0.2673],
            [0.4699, 0.4387, 0.747],
            [0.1091, 0.8732, 0.5547],
            [0.03815, 0.5743, 0.8828],
        ],
    ]
)
_HARTMANN_6 = np.array(
    [
        [
            [10, 3, 17, 3.5, 1.7, 8],
            [0.05, 10, 17, 0.1, 8, 14],
            [3, 3.5, 1.7, 10, 17, 8],
            [17, 8, 0.05, 10, 0.1, 14],
        ],
        [
            [0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886],
            [0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991],
            [0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.6650],
            [0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381],
        ],
    ]
)
_SHEKEL_CENTRES = np.array(
    [
        *([4, 4, 4, 4], [1, 1, 1, 1], [8, 8, 8, 8], [6, 6, 6, 6], [3, 7, 3, 7]),
        *([2, 9, 2, 9], [5, 5, 3, 3], [8, 1, 8, 1], [6, 2, 6, 2], [7, 3.6, 7, 3.6]),
    ]
)
_SHEKEL_WIDTHS = np.array([0.1, 0.2, 0.2, 0.4, 0.4, 0.6, 0.3, 0.7, 0.5, 0.5])


def _foxholes(x: np.ndarray) -> np.ndarray:
    squares = (x[:, None] - _FOXHOLES) ** 2
    return 1 / (1 / 500 + (1 / (np.arange(1, 26) + np.vecdot(squares**2, squares))).sum(axis=1))


def _kowalik(x: np.ndarray) -> np.ndarray:
    (x1, x2, x3, x4), b = x.T[:, :, None], _KOWALIK_B
    with np.errstate(divide="ignore", invalid="ignore"):  # the box holds poles
        return ((_KOWALIK_A - x1 * (b**2 + b * x2) / (b**2 + b * x3 + x4)) ** 2).sum(axis=1)


def _six_hump_camel(points: np.ndarray) -> np.ndarray:
    x, y = points.T
    return (4 - 2.1 * x**2 + x**4 / 3) * x**2 + x * y + 4 * (y**2 - 1) * y**2


def _branin(points: np.ndarray) -> np.ndarray:
    x, y = points.T
    valley = y - 5.1 / (4 * np.pi**2) * x**2 + 5 / np.pi * x - 6
    return valley**2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(x) + 10


def _goldstein_price(points: np.ndarray) -> np.ndarray:
    x, y = points.T
    first = 1 + (x + y + 1) ** 2 * (19 - 14 * x + 3 * x**2 - 14 * y + 6 * x * y + 3 * y**2)
    return first * (30 + (2 * x - 3 * y) ** 2 * (18 - 32 * x + 12 * x**2 + 48 * y - 36 * x * y + 27 * y**2))


def _hartmann(wells: np.ndarray, x: np.ndarray) -> np.ndarray:
    steepness, centres = wells
    return -np.vecdot(np.exp(-np.vecdot((x[:, None] - centres) ** 2, steepness)), _HARTMANN_DEPTHS)


def _shekel(wells: int, x: np.ndarray) -> np.ndarray:
    gaps = x[:, None] - _SHEKEL_CENTRES[:wells]
    return -(1 / (np.vecdot(gaps, gaps) + _SHEKEL_WIDTHS[:wells])).sum(axis=1)


def _fixed(title: str, function: Objective, box: Box, minimum: float) -> Problem:
    return Problem(title, function, optimum=None, fixed_minimum=minimum, box=box)


FIXED_PROBLEMS = {
    "foxholes": _fixed("Shekel’s foxholes", _foxholes, [(-65.536, 65.536)] * 2, 0.998003837794450),
    "kowalik": _fixed("Kowalik", _kowalik, [(-5, 5)] * 4, 3.07485987805605e-4),
    "six-hump-camel": _fixed("Six-hump camel", _six_hump_camel, [(-5, 5)] * 2, -1.03162845348988),
    "branin": _fixed("Branin", _branin, [(-5, 10), (0, 15)], 5 / (4 * np.pi)),
    "goldstein-price": _fixed("Goldstein–Price", _goldstein_price, [(-2, 2)] * 2, 3),
    "hartmann-3": _fixed("Hartmann 3", partial(_hartmann, _HARTMANN_3), [(0, 1)] * 3, -3.86278214782076),
    "hartmann-6": _fixed("Hartmann 6", partial(_hartmann, _HARTMANN_6), [(0, 1)] * 6, -3.32236801141551),
    "shekel-5": _fixed("Shekel 5", partial(_shekel, 5), [(0, 10)] * 4, -10.1531996790582),
    "shekel-7": _fixed("Shekel 7", partial(_shekel, 7), [(0, 10)] * 4, -10.4029405668187),
    "shekel-10": _fixed("Shekel 10", partial(_shekel, 10), [(0, 10)] * 4, -10.5364098166920),
}
