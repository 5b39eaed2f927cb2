"""Watch a trial, to learn how large the features and a scorer's scores are."""

from collections import defaultdict
from collections.abc import Callable
from statistics import fmean
from typing import Any

from solver_adapters.dive import Floats, Scorer, Table

SCORE = "score"


class Survey:
    """A scorer of any wider table, which passes on to `scorer` the `features` that it takes."""

    def __init__(self, scorer: Scorer, features: tuple[str, ...]) -> None:
        self._scorer = scorer
        self._features = features
        self._steps: dict[str, list[tuple[float, ...]]] = defaultdict(list)

    def __call__(self, rows: Table) -> Floats:
        own = [(name, rows.dtype[name]) for name in self._features]
        answer = self._scorer(rows[list(self._features)].astype(own))
        columns = {name: rows[name].astype(float) for name in rows.dtype.names or ()}
        for name, column in (columns | {SCORE: answer[0]}).items():
            # Huge values are stand-ins for "never" and "always", and say nothing of the rest.
            if len(usual := column[abs(column) < 1e8]):
                self._steps[name].append((usual.min(), usual.max(), abs(usual).mean(), usual.std()))
        return answer

    def ranges(self) -> dict[str, list[float]]:
        """Least, greatest and mean absolute value, and the mean deviation within a step."""
        summaries: tuple[Callable[[Any], Any], ...] = min, max, fmean, fmean
        return {
            name: [float(f(c)) for f, c in zip(summaries, zip(*steps, strict=True), strict=True)]
            for name, steps in self._steps.items()
        }
