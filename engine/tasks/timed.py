"""Tasks whose fitness counts work, and whose winner is then checked in seconds."""

import math
from abc import abstractmethod
from dataclasses import replace
from statistics import geometric_mean
from typing import ClassVar

from agents.program import Brief, Output
from engine.candidate import Candidate
from engine.runs.folder import BEST
from engine.runs.tally import Tally
from engine.scoring.brief import feature_seen
from engine.scoring.instances import Instance
from engine.scoring.jobs import Outcome, Scorer
from engine.tasks.base import Findings, Summary
from engine.tasks.scored import ScorerTask
from engine.tasks.verdict import WINNER, Verdict, paired
from engine.tasks.wording import comparison, scorer_file, warning

_LEAST = 1e-6


class TimedTask(ScorerTask):
    background: ClassVar[str]
    how_judged: ClassVar[str]
    output: ClassVar[Output]
    plain: dict[str, Scorer]
    """More baselines, beside the one rival."""
    reference: ClassVar[str]
    """What gaps are against."""
    measure: ClassVar[str]
    """What the clock gives."""
    seconds: float

    @abstractmethod
    async def _measures(self, instance: Instance, outcomes: list[Outcome]) -> list[float | None]:
        """From timed trials; lower is better."""

    async def prepare(self) -> None:
        self.announce("Fixing the references")
        surveys = [
            survey for family in (await self._fix_references()).values() for survey in family
        ]
        features = tuple(feature_seen(name, surveys, self.signature) for name in self.features)
        function = self.signature.function
        self.brief = Brief(self.background, self.how_judged, function, features, (self.output,))

    async def verdict(self, tally: Tally, population: list[Candidate]) -> Summary:
        verdict = Verdict(self, set_size=1)
        await verdict.reach(tally, population, self.plain)
        scorers = {WINNER: Scorer(verdict.best["code"]), **self.rivals, **self.plain}
        timed = await self._time(scorers)
        (rival,) = self.rivals
        against = {"baseline": rival, **_ratio(timed[WINNER], timed[rival])}
        return verdict.summary() | {"reference": self.reference, "timed": timed, "against": against}

    async def _time(self, scorers: dict[str, Scorer]) -> dict[str, list[float | None]]:
        """One trial at a time, so that none slows another."""
        table = []
        for number, instance in enumerate(self.splits["test"], 1):
            self.announce(f"Timing on test instance {number}", topic="timing")
            timed = (replace(scorer, seconds=self.seconds) for scorer in scorers.values())
            table.append(
                await self._measures(instance, [await self._trial(s, instance) for s in timed])
            )
        return dict(zip(scorers, map(list, zip(*table, strict=True)), strict=True))

    def findings(self, summary: Summary) -> Findings:
        best, (header, rows) = summary["best"], comparison(summary)
        verdict = " ".join(filter(None, [self._sentence(summary), warning("the winner", best)]))
        rows = [(*row, _mean(summary["timed"].get(row[0], [None]))) for row in rows]
        notes = [
            f"Gaps count work, against {self.reference}. The last column is by the clock: a "
            "geometric mean over the test instances. Lower is better."
        ]
        file = scorer_file(self.signature, summary, best["code"], [verdict, best["description"]])
        return Findings(verdict, (*header, self.measure), rows, notes, {BEST: file})

    def _sentence(self, summary: Summary) -> str:
        against, count = summary["against"], len(summary["instances"]["test"])
        rival, measures = against["baseline"], summary["timed"][WINNER]
        if None in measures:
            return (
                f"The winner does not finish on {measures.count(None)} of {count} test instances."
            )
        if not against["interval"]:
            return f"Too few test instances have a result to compare the winner with {rival}."
        low, high = against["interval"]
        finding = (
            "better than" if high < 1 else "worse than" if low > 1 else "not shown to differ from"
        )
        return (
            f"On {against['instances']} test instances the winner is {finding} {rival}: "
            f"{against['ratio']:.2f} times its {self.measure} "
            f"(95% interval {low:.2f} to {high:.2f})."
        )


def _ratio(ours: list[float | None], theirs: list[float | None]) -> Summary:
    """The geometric mean, where both have a result, with Student's 95% interval."""
    pairs = [(a, b) for a, b in zip(ours, theirs, strict=True) if a is not None and b is not None]
    if not pairs:
        return {"instances": 0, "ratio": None, "interval": None}
    logs = paired(*([math.log(max(v, _LEAST)) for v in side] for side in zip(*pairs, strict=True)))
    interval = logs["interval"] and [math.exp(end) for end in logs["interval"]]
    return {"instances": len(pairs), "ratio": math.exp(logs["difference"]), "interval": interval}


def _mean(values: list[float | None]) -> str:
    return "-" if None in values else f"{geometric_mean(max(v or 0, _LEAST) for v in values):.3g}"
