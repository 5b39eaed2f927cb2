"""The small MILP that is left when most variables keep their values."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from solver_adapters.lns.incumbent import Incumbent, Indices
from solver_adapters.problem import Floats, Problem

_ROUNDS = 3
_SLIVER = 1e-7


@dataclass(frozen=True)
class SubProblem:
    """Minimise `costs @ x` with `lhs <= matrix @ x <= rhs`, over these `columns` of a problem."""

    columns: Indices
    costs: Floats
    lower: Floats
    upper: Floats
    integer: NDArray[np.bool_]
    matrix: csr_array
    lhs: Floats
    rhs: Floats


def whole(problem: Problem) -> SubProblem:
    costs = -problem.costs if problem.maximise else problem.costs
    domains = problem.lower, problem.upper, problem.integer
    return SubProblem(
        np.arange(len(costs)), costs, *domains, problem.matrix, problem.lhs, problem.rhs
    )


def reduce(incumbent: Incumbent, freed: Indices) -> SubProblem:
    """Free these integer variables and all continuous ones; drop what then cannot matter.

    Most freed variables are still held by a row of fixed ones. Finding that out in arrays costs
    far less than telling SCIP about them.
    """
    problem = incumbent.problem
    columns = np.sort(np.concatenate([freed, incumbent.continuous]))
    x, integer, costs = incumbent.x[columns], problem.integer[columns], incumbent.costs[columns]
    block = incumbent.columns[:, columns].tocoo()
    row, column, value = block.row.astype(np.intp), block.col.astype(np.intp), block.data
    # Everything is a distance from the incumbent, so that a fixed variable simply drops out.
    down, up = problem.lower[columns] - x, problem.upper[columns] - x
    rows, row = _renumbered(row, len(problem.lhs))
    activity = incumbent.activity[rows]
    below, above = activity - problem.lhs[rows], problem.rhs[rows] - activity
    for _ in range(_ROUNDS):
        ends = value * down[column], value * up[column]
        binding = np.zeros(len(rows), bool)
        for sign, room in ((1, above), (-1, below)):
            if np.isfinite(room).any():
                entries = row, column, sign * value, sign * ends[0], sign * ends[1]
                binding |= _tighten(*entries, room.clip(min=0), integer, down, up)
        kept = np.flatnonzero(binding[row] & (up - down > _SLIVER)[column])
        if len(kept) == len(row):
            break
        row, column, value = row[kept], column[kept], value[kept]
    wants_to_move = np.where(costs > 0, -down, up) > 0
    alive = (up - down > _SLIVER) & (wants_to_move | (np.bincount(column, None, len(x)) > 0))
    used, row = _renumbered(row, len(rows))
    matrix = csr_array((value, (row, (alive.cumsum() - 1)[column])), (len(used), alive.sum()))
    fixed = activity[used] - matrix @ x[alive]
    return SubProblem(
        columns[alive],
        costs[alive],
        (x + down)[alive],
        (x + up)[alive],
        integer[alive],
        matrix,
        problem.lhs[rows[used]] - fixed,
        problem.rhs[rows[used]] - fixed,
    )


def _renumbered(numbers: Indices, count: int) -> tuple[Indices, Indices]:
    """What `np.unique` gives with `return_inverse`, without its sorting."""
    used = np.flatnonzero(np.bincount(numbers, None, count))
    place = np.empty(count, np.intp)
    place[used] = np.arange(len(used))
    return used, place[numbers]


def _tighten(
    row: Indices,
    column: Indices,
    value: Floats,
    at_down: Floats,
    at_up: Floats,
    room: Floats,
    integer: NDArray[np.bool_],
    down: Floats,
    up: Floats,
) -> NDArray[np.bool_]:
    """Narrow the integers' `down` and `up` by `rows <= room`. Gives the rows that may be broken."""
    least, most = np.minimum(at_down, at_up), np.maximum(at_down, at_up)
    spare = room - np.bincount(row, least, len(room))
    cramped = np.flatnonzero((most - least > spare[row] + _SLIVER) & integer[column])
    moves = (spare[row[cramped]] + least[cramped]) / abs(value[cramped])
    steps, rising = np.floor(moves + _SLIVER), value[cramped] > 0
    np.minimum.at(up, column[cramped[rising]], steps[rising])
    np.maximum.at(down, column[cramped[~rising]], -steps[~rising])
    return np.asarray(np.bincount(row, most, len(room)) > room + _SLIVER / 100)
