"""CL-LNS's measures of anytime solving, against the best value that any method found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

SURVIVAL_GAP = 0.01
_TIE = 1e-9

Trace = Sequence[Sequence[float]]
"""Pairs of seconds and objective, each better than the last."""


def primal_gap(value: float, best: float) -> float:
    """Berthold's, from 0 to 1."""
    return min(abs(value - best) / max(abs(value), abs(best), _TIE), 1.0)


@dataclass(frozen=True)
class Contest:
    """The traces of several methods on one instance."""

    traces: Mapping[str, Trace]
    maximise: bool

    def gaps(self, method: str) -> list[tuple[float, float]]:
        """Each gap and when it begins. Without a solution it is 1."""
        finals = (trace[-1][1] for trace in self.traces.values() if trace)
        best = (max if self.maximise else min)(finals, default=0.0)
        return [(0.0, 1.0), *((at, primal_gap(value, best)) for at, value in self.traces[method])]

    def gaps_at(self, method: str, times: NDArray[np.float64]) -> NDArray[np.float64]:
        starts, gaps = np.array(self.gaps(method)).T
        return np.asarray(gaps[starts.searchsorted(times, side="right") - 1])

    def integral(self, method: str, seconds: float) -> float:
        steps = [step for step in self.gaps(method) if step[0] < seconds]
        return sum(gap * (end - at) for (at, gap), (end, _) in pairwise([*steps, (seconds, 0)]))


def curves(
    contests: Sequence[Contest], times: NDArray[np.float64]
) -> dict[str, NDArray[np.float64]]:
    """Each by method and time, in percent."""
    gaps = np.array([[c.gaps_at(method, times) for method in c.traces] for c in contests])
    best = (gaps <= gaps.min(axis=1, keepdims=True) + _TIE) & (gaps < 1)
    tables = {"gap": gaps, "survival_rate": gaps < SURVIVAL_GAP, "best_performing_rate": best}
    return {name: 100 * table.mean(axis=0) for name, table in tables.items()}


def standings(contests: Sequence[Contest], seconds: float) -> dict[str, dict[str, float]]:
    """For each method, its means at the end."""
    final = curves(contests, np.array([seconds]))
    return {
        method: {
            "primal_integral": float(np.mean([c.integral(method, seconds) for c in contests])),
            **{name: float(table[number, 0]) for name, table in final.items()},
        }
        for number, method in enumerate(contests[0].traces)
    }
