"""The progress line of a search."""

import time

from engine.runs.meter import Meter
from engine.runs.tally import Tally
from engine.settings import Budget


class Status:
    def __init__(self, tally: Tally, meter: Meter, budget: Budget) -> None:
        self._tally = tally
        self._meter = meter
        self._budget = budget
        self._began = time.monotonic()
        self.made = 0
        """Candidates of this sitting. Those found in the store say nothing of the pace."""

    def line(self, search_seconds: float) -> str:
        tally, most = self._tally, self._budget.candidates
        left = self._seconds_left(search_seconds)
        parts = [
            f"generation {tally.generation}",
            f"{tally.count}{f'/{most}' if most else ''} candidates",
            f"best fitness {tally.fittest[0].fitness:z.2f}" if tally.fittest else "none valid",
            f"{tally.failures.total()} failed",
            *([f"{tally.dropped.total()} dropped early"] if tally.dropped else []),
            self._cost(),
            f"about {left:.0f} s left" if left < 120 else f"about {left / 60:.0f} min left",
        ]
        return " | ".join(parts)

    def _cost(self) -> str:
        meter = self._meter
        if meter.usd is None:
            return f"{meter.spent.input + meter.spent.output:,} tokens"
        return f"${meter.usd:.2f}"

    def _seconds_left(self, search_seconds: float) -> float:
        budget, estimates = self._budget, []
        if budget.candidates:
            pace = (time.monotonic() - self._began) / self.made
            estimates.append(pace * (budget.candidates - self._tally.count))
        if budget.minutes:
            estimates.append(60 * budget.minutes - search_seconds)
        return max(0.0, min(estimates))
