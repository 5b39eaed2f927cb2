"""Which destroy method goes next, how much it frees, and for how long."""

import math
import time
from dataclasses import dataclass

from solver_adapters.lns.destroy import Destroy

_LEAST_SIZE = 5
_GROWTH, _SHRINKING = 1.08, 0.8
_QUICK_SECONDS = 0.02
_SHARE_OF_WAIT = 0.1
_LIMIT_OVER_TARGET = 5
_EXPLORATION = 0.05
_MEMORY = 0.25
"""Rewards fade over this share of the time so far."""


@dataclass
class Arm:
    """A destroy method, with its size of neighbourhood and its record."""

    destroy: Destroy
    most: int
    opens_at: float = 0.0
    size: float = 0.0
    least_seconds: float = _QUICK_SECONDS
    has_finished: bool = False
    gain: float = 0.0
    seconds: float = 0.0

    def __post_init__(self) -> None:
        self.resize(1, self.destroy.first_share * self.most)

    def resize(self, factor: float, size: float | None = None) -> None:
        self.size = min(max(factor * (size or self.size), _LEAST_SIZE), self.most)


class Bandit:
    """Arms share the time in proportion to their recent gain for each second.

    Neighbourhoods grow while they fail quickly and shrink when they fail slowly. What counts as
    quick grows with the wait for an improvement, so a search that is stuck turns into a full solve.
    """

    def __init__(self, arms: list[Arm]) -> None:
        self._arms = arms
        self._began = self._improved_at = time.monotonic()
        self._usual_wait = 0.0

    def next(self) -> tuple[Arm, float]:
        """The arm, and the most seconds that it may take."""
        elapsed = time.monotonic() - self._began
        arms = [arm for arm in self._arms if arm.opens_at <= elapsed] or self._arms
        rates = [arm.gain / (arm.seconds or 1) for arm in arms]
        shares = (rate / (sum(rates) or 1) + _EXPLORATION for rate in rates)
        arm = min(zip(arms, shares, strict=True), key=lambda pair: pair[0].seconds / pair[1])[0]
        return arm, _LIMIT_OVER_TARGET * self._target(arm)

    def record(self, arm: Arm, gain: float, seconds: float, finished: bool) -> None:
        now = time.monotonic()
        if not arm.has_finished:
            # Some problems are slow however little is freed.
            arm.has_finished = finished
            arm.least_seconds = max(arm.least_seconds, seconds / (1 if finished else 2))
        elif finished:
            arm.least_seconds = min(arm.least_seconds, max(_QUICK_SECONDS, 2 * seconds))
        if not finished:
            arm.resize(_SHRINKING)
        elif not gain:
            arm.resize(_GROWTH if seconds < self._target(arm) else 1 / _GROWTH)
        if gain:
            self._usual_wait += (now - self._improved_at - self._usual_wait) / 4
            self._improved_at = now
        fading = math.exp(-seconds / (_MEMORY * (now - self._began + 1)))
        for other in self._arms:
            other.gain, other.seconds = fading * other.gain, fading * other.seconds
        arm.gain += gain
        arm.seconds += seconds

    def _target(self, arm: Arm) -> float:
        wait = max(self._usual_wait, time.monotonic() - self._improved_at)
        return arm.least_seconds + _SHARE_OF_WAIT * wait
