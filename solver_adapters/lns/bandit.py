"""Which destroy method goes next, how much it frees, and for how long."""

import math
from dataclasses import dataclass

from solver_adapters.lns.destroy import Destroy
from solver_adapters.lns.incumbent import Incumbent

_LEAST_SIZE = 5
_GROWTH, _SHRINKING = 1.3, 0.8
_SIZE_BY_TIME = 0.15
"""A repair's time grows much faster than its size, so the size follows by this power."""
_QUICK_SECONDS, _OVERHEAD_PER_NONZERO = 0.03, 2e-8
_PATIENCE_PER_NONZERO = 1e-4
"""Seconds before a method that hands SCIP the whole problem may compete with the others."""
_SHARE_OF_WAIT = 0.1
_LIMIT_OVER_TARGET = 5
_EXPLORATION = 0.02
_MEMORY = 0.25
"""Rewards fade over this share of the time so far."""


@dataclass(frozen=True)
class Outcome:
    gain: float
    finished: bool
    """False if SCIP ran out of time."""
    repair_seconds: float


class Arm:
    """A destroy method, with its size of neighbourhood and its record."""

    def __init__(self, destroy: Destroy, incumbent: Incumbent) -> None:
        self.destroy, self._most = destroy, len(incumbent.integers)
        self.gain = self.seconds = 0.0
        self.size = destroy.first_share * self._most
        self.scale(1)
        nonzeros = incumbent.columns.nnz
        self.opens_at = destroy.takes_whole_problem * _PATIENCE_PER_NONZERO * nonzeros
        self._floor = _QUICK_SECONDS + _OVERHEAD_PER_NONZERO * (nonzeros + 10 * len(incumbent.x))
        self.quick_seconds: float = self._floor
        # Then a repair may be slow however little is freed.
        self._calibrating = destroy.takes_whole_problem or len(incumbent.continuous) > 0

    def scale(self, factor: float) -> None:
        self.size = min(max(factor * self.size, _LEAST_SIZE), self._most)

    def adapt(self, wanted_over_taken: float, finished: bool) -> None:
        """To the effort of its last repair."""
        factor = min(max(wanted_over_taken**_SIZE_BY_TIME, _SHRINKING), _GROWTH)
        self.scale(factor if finished else _SHRINKING)

    def calibrate(self, outcome: Outcome) -> None:
        seconds, finished = outcome.repair_seconds, outcome.finished
        if self._calibrating:
            self._calibrating = not finished
            self.quick_seconds = max(self.quick_seconds, seconds / (1 if finished else 2))
        elif finished:
            self.quick_seconds = min(self.quick_seconds, max(self._floor, 1.5 * seconds))


class Bandit:
    """Arms share the time by the square of their recent gain for each second.

    Neighbourhoods grow while repairs are quick and shrink when they are slow. What counts as quick
    grows with the wait for a gain, so a search that is stuck turns into a full solve.
    """

    def __init__(self, arms: list[Arm]) -> None:
        self._arms = arms
        self._elapsed = self._wait = self._usual_wait = 0.0

    def next(self) -> tuple[Arm, float]:
        """The arm, and the most seconds that it may take."""
        arms = [arm for arm in self._arms if arm.opens_at <= self._elapsed] or self._arms
        merits = [(arm.gain / (arm.seconds or 1)) ** 2 for arm in arms]
        shares = (merit / (sum(merits) or 1) + _EXPLORATION for merit in merits)
        arm = min(zip(arms, shares, strict=True), key=lambda pair: pair[0].seconds / pair[1])[0]
        return arm, _LIMIT_OVER_TARGET * self._target(arm)

    def record(self, arm: Arm, outcome: Outcome, seconds: float) -> None:
        arm.calibrate(outcome)
        arm.adapt(self._target(arm) / (outcome.repair_seconds + 1e-9), outcome.finished)
        self._elapsed += seconds
        self._wait += seconds
        if outcome.gain:
            self._usual_wait += (self._wait - self._usual_wait) / 4
            self._wait = 0.0
        fading = math.exp(-seconds / (_MEMORY * (self._elapsed + 1)))
        for other in self._arms:
            other.gain, other.seconds = fading * other.gain, fading * other.seconds
        arm.gain += outcome.gain
        arm.seconds += seconds

    def _target(self, arm: Arm) -> float:
        return arm.quick_seconds + _SHARE_OF_WAIT * max(self._usual_wait, self._wait)
