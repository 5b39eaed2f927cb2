"""Destroy scores from a scorer of each variable's features."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import vstack

from solver_adapters.destroy_features import DESTROY_FEATURES
from solver_adapters.lns.destroy import Scores
from solver_adapters.problem import Floats, Problem
from solver_adapters.ranking import Ranker, scores_of

_HUGE = 1e9


class _Sides:
    """Each finite side of a row, as `matrix @ x <= limits`."""

    def __init__(self, problem: Problem) -> None:
        below, above = np.isfinite(problem.rhs), np.isfinite(problem.lhs)
        self.matrix = vstack([problem.matrix[below], -problem.matrix[above]], "csr")
        self.limits = np.concatenate([problem.rhs[below], -problem.lhs[above]])
        self.plus, self.minus = (self.matrix > 0).astype(float), (self.matrix < 0).astype(float)
        entries = self.matrix.tocoo()
        self.largest = np.zeros(len(self.limits))
        np.maximum.at(self.largest, entries.row, abs(entries.data))
        costs = -problem.costs if problem.maximise else problem.costs
        self.costs, self.lower = costs / (abs(costs).mean() or 1), problem.lower
        self.lengths = np.bincount(problem.matrix.indices, None, len(costs))


class _Variables:
    """The features at one incumbent. A row is full if its largest variable cannot take a step."""

    def __init__(self, sides: _Sides, window: Sequence[Floats], policy: Scores | None) -> None:
        self._sides, self._window, self._policy = sides, window, policy
        self.atlower, self.nNonz = window[0] <= sides.lower, sides.lengths
        self.gain: Floats = np.where(self.atlower, -sides.costs, sides.costs)
        self._full = (sides.limits - sides.matrix @ window[0] < 0.999 * sides.largest).astype(float)

    @cached_property
    def nblocking(self) -> Floats:
        return self._over_rows(self._full, self.atlower)

    @cached_property
    def nrelieved(self) -> Floats:
        return self._over_rows(self._full, ~self.atlower)

    @cached_property
    def price(self) -> Floats:
        """In each blocking row, the mean loss of those that could relieve it, shared by row."""
        losses = (-self.gain).clip(min=0) / self.nrelieved.clip(min=1)
        total, count = (self._by_row(v, ~self.atlower) for v in (losses, np.ones_like(losses)))
        return self._over_rows(self._full * total / count.clip(min=1), self.atlower)

    @cached_property
    def demand(self) -> Floats:
        """One that many rows block is unlikely to get its way."""
        gains = self.gain.clip(min=0) / self.nblocking.clip(min=1) ** 2
        return self._over_rows(self._full * self._by_row(gains, self.atlower), ~self.atlower)

    @property
    def profit(self) -> Floats:
        return np.asarray(self.gain - self.price + self.demand)

    @property
    def changed(self) -> NDArray[np.bool_]:
        return np.asarray((np.array(self._window[1:]) != self._window[0]).any(axis=0))

    @property
    def policy(self) -> Floats:
        assert self._policy
        scores = self._policy(self._window)
        return np.asarray((scores - scores.mean()) / (scores.std() or 1))

    def _over_rows(self, values: Floats, rising: NDArray[np.bool_]) -> Floats:
        """For each variable, the sum over the rows that it fills by moving that way."""
        return np.asarray(np.where(rising, values @ self._sides.plus, values @ self._sides.minus))

    def _by_row(self, values: Floats, rising: NDArray[np.bool_]) -> Floats:
        """For each row, the sum over the variables that fill it by moving that way."""
        sides = self._sides
        return np.asarray(sides.plus @ (values * rising) + sides.minus @ (values * ~rising))


def ranked_scores(
    problem: Problem, ranker: Ranker, names: tuple[str, ...], policy: Scores | None = None
) -> Scores:
    sides = _Sides(problem)

    def scores(window: Sequence[Floats]) -> Floats:
        variables = _Variables(sides, window, policy)
        found = scores_of(ranker, names, DESTROY_FEATURES, variables, len(window[0]))
        return found.clip(-_HUGE, _HUGE)

    return scores
