"""A MILP as a bipartite graph, and the features of its nodes. None needs an LP.

`features` is written for NumPy and torch alike. For several states of one instance, a table has
the rows of all states of the first node, then those of the second, and so on.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array, vstack

SIGNS = ("plus", "minus")
VARIABLE_FEATURES, ROW_FEATURES = 18, 6
_FAR = 1e9
_NEARLY_ONE = 0.999

Array = Any
"""Of NumPy, or of torch."""
Product = Callable[[Array], Array]
"""Multiplies by a constant sparse matrix."""


@dataclass(frozen=True)
class Milp:
    """Minimise `costs @ x` with `lhs <= matrix @ x <= rhs` and `lower <= x <= upper`."""

    costs: NDArray[np.float64]
    lower: NDArray[np.float64]
    upper: NDArray[np.float64]
    integer: NDArray[np.bool_]
    matrix: csr_array
    lhs: NDArray[np.float64]
    rhs: NDArray[np.float64]

    @classmethod
    def like(cls, other: Any) -> Self:
        return cls(*(getattr(other, field.name) for field in fields(cls)))


@dataclass(frozen=True)
class Graph:
    """Each finite side of a constraint is a row `<= limit`, with coefficients of at most 1."""

    xp: Any
    """The module `numpy` or `torch`."""
    variables: Array
    rows: Array
    lower: Array
    upper: Array
    limits: Array
    to_rows: dict[str, Product]
    """The sizes of the coefficients, for each sign that occurs."""
    to_variables: dict[str, Product]


def _scipy_products(matrix: csr_array) -> tuple[Product, Product]:
    return matrix.__matmul__, matrix.T.__matmul__


def build_graph(
    milp: Milp,
    xp: Any = np,
    convert: Callable[[NDArray[np.float32]], Array] = np.asarray,
    products: Callable[[csr_array], tuple[Product, Product]] = _scipy_products,
) -> Graph:
    """`products` gives the multiplications by a matrix and by its transpose."""
    below, above = np.isfinite(milp.rhs), np.isfinite(milp.lhs)
    matrix = vstack([milp.matrix[below], -milp.matrix[above]], "csr")
    if not matrix.shape[0]:
        matrix = csr_array((1, len(milp.costs)))
    largest = abs(matrix).max(axis=1).toarray().ravel().clip(min=1 / _FAR)
    limits = np.resize(np.concatenate([milp.rhs[below], -milp.lhs[above]]), len(largest)) / largest
    matrix = (diags_array(1 / largest) @ matrix).astype(np.float32)
    signed = dict(zip(SIGNS, (matrix.maximum(0), (-matrix).maximum(0)), strict=True))
    occurring = [sign for sign in SIGNS if signed[sign].nnz] or SIGNS
    pairs = {sign: products(signed[sign]) for sign in occurring}
    degree = 1 + np.bincount(matrix.indices, None, len(milp.costs))
    length = 1 + np.diff(matrix.indptr)
    cost = milp.costs / (abs(milp.costs).mean() or 1)
    variables = (
        np.sign(cost),
        cost.clip(-5, 5),
        np.log(abs(cost) + 0.01),
        np.log(degree) / 3,
        2 * np.log(degree / degree.mean()),
        milp.integer,
        milp.upper - milp.lower == 1,
    )
    arrays = (
        np.stack(variables, axis=1),
        np.stack([np.log(length) / 3, np.log(length / length.mean())], axis=1),
        *(column.clip(-_FAR, _FAR)[:, None] for column in (milp.lower, milp.upper, limits)),
    )
    fixed, rows, lower, upper, sides = (convert(array.astype(np.float32)) for array in arrays)
    to_rows, to_variables = ({s: pair[way] for s, pair in pairs.items()} for way in (0, 1))
    return Graph(xp, fixed, rows, lower, upper, sides, to_rows, to_variables)


def features(graph: Graph, windows: Array) -> tuple[Array, Array]:
    """The tables of variables and of rows. `windows` is by incumbent, variable and state."""
    xp, x = graph.xp, windows[0]
    one = xp.ones_like(x)
    may = {"plus": one * (x < graph.upper - 1e-6), "minus": one * (x > graph.lower + 1e-6)}
    activity: Array = sum(to(x if sign == "plus" else -x) for sign, to in graph.to_rows.items())
    slack = (graph.limits - activity).clip(0, _FAR)
    # A unit step of its largest variable would break a tight row, and make a near one tight.
    tight = xp.ones_like(slack) * (slack < _NEARLY_ONE)
    near = (1 - tight) * (slack < 1 + _NEARLY_ONE)
    other = dict(zip(SIGNS, reversed(SIGNS), strict=True))
    helpers = sum(to(may[other[sign]]) for sign, to in graph.to_rows.items())
    blocked, nearly = (
        {s: graph.to_variables[s](rows) if s in graph.to_variables else 0 * x for s in SIGNS}
        for rows in (tight, near)
    )
    against = sum(blocked[sign] * may[sign] for sign in SIGNS)
    relieved = sum(blocked[sign] * may[other[sign]] for sign in SIGNS)
    moving = (
        *may.values(),
        *(xp.tanh(x - earlier) for earlier in windows[1:]),
        *(xp.log1p(count) for count in (against, relieved, sum(nearly.values()))),
        xp.log1p(against) - xp.log1p(against).mean(0),
        *(xp.clip(1 - abs(against - count), 0, 1) for count in (0, 1, 2)),
    )
    rows = tight, near, xp.log1p(slack).clip(0, 5), xp.log1p(helpers)
    return _table(xp, graph.variables, moving), _table(xp, graph.rows, rows)


def _table(xp: Any, fixed: Array, moving: tuple[Array, ...]) -> Array:
    repeated = xp.broadcast_to(fixed[:, None], (*moving[0].shape, fixed.shape[1]))
    table = xp.concat([repeated, xp.stack(moving, -1)], axis=-1)
    return table.reshape(-1, table.shape[-1])
