"""Choose the winner on the validation instances, then measure it once on the test instances."""

import asyncio
import math
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Any

from scipy.special import stdtrit

from engine.candidate import Candidate
from engine.errors import InputError
from engine.ranking import complementary
from engine.rewriting.sets import joined
from engine.runs.tally import Tally
from engine.scoring.jobs import Scorer
from engine.tasks.base import Summary
from engine.tasks.scored import Performance, ScorerTask
from engine.tasks.simplifying import simplified
from sandbox.errors import Misconduct

WINNER, SET, FIRST = "winner", "set", "best of generation 1"


class Verdict:
    def __init__(self, task: ScorerTask, set_size: int) -> None:
        self._task = task
        self._set_size = set_size
        self._announce = task.announce
        self._seen = [*task.train, *task.splits["validation"]]
        self.set: Summary | None = None

    async def reach(
        self, tally: Tally, population: list[Candidate], plain: dict[str, Scorer]
    ) -> None:
        """Sets `best`, `set` and `test`, in which are also the task's rivals and `plain`."""
        self._front = tally.front if self._task.fitness.yardsticks else []
        shortlist = self._shortlist([*tally.fittest, *population], tally.finalists)
        validation = await self._validate([*tally.finalists, *shortlist])
        # One that fails on an instance comes after all that do not. A tie goes to the fitter.
        winner = min(
            tally.finalists, key=lambda c: (validation[c.id].misbehaved, validation[c.id].fitness)
        )
        members = self._members(shortlist, validation)
        self._announce("Simplifying")
        codes = await self._final_codes([winner, *members])
        scorers = {WINNER: Scorer(codes[winner.id])}
        while members and SET not in scorers:
            try:
                together = joined([codes[member.id] for member in members])
                scorers[SET] = Scorer(self._task.signature.pure(together))
            except Misconduct:  # Together they may pass the limit on size.
                members.pop()
        if tally.best_of_first:
            scorers[FIRST] = Scorer(tally.best_of_first.code)
        self.test = test = await self._test(scorers | plain | self._task.rivals)
        if members:
            self.set = {
                "members": [member.id for member in members],
                "code": scorers[SET].source,
                "test_gap": test[SET].mean,
                "faults": _faults(test[SET]),
            }
        self.best: Summary = described(winner) | {
            "code": codes[winner.id],
            "validation_gap": validation[winner.id].mean,
            "test_gap": test[WINNER].mean,
            "faults": _faults(validation[winner.id], test[WINNER]),
        }

    def summary(self) -> Summary:
        return self._task.facts | {
            "best": self.best,
            "set": self.set,
            "pareto": list(map(described, self._front)),
            "test": {name: _row(performance) for name, performance in self.test.items()},
        }

    def _shortlist(self, pool: list[Candidate], finalists: list[Candidate]) -> list[Candidate]:
        """Those that may join the set: the finalists, and twice as many as it has places."""
        if (size := self._set_size) == 1:
            return []
        weights = self._task.fitness.weights(self._task.train)
        pool = _once(pool)
        chosen = complementary([c.evaluation.gaps for c in pool], 2 * size, weights)
        return _once([*finalists, *(pool[index] for index in chosen)])

    async def _validate(self, candidates: list[Candidate]) -> dict[int, Performance]:
        candidates = _once(candidates)
        self._announce(f"Choosing among {len(candidates)} finalists on the validation instances")
        scorers = [Scorer(candidate.code) for candidate in candidates]
        results = await self._task.compare(scorers, self._task.splits["validation"])
        return {c.id: result for c, result in zip(candidates, results, strict=True)}

    def _members(
        self, shortlist: list[Candidate], validation: dict[int, Performance]
    ) -> list[Candidate]:
        sound = [c for c in shortlist if not validation[c.id].misbehaved]
        if not sound:
            return []
        gaps = [c.evaluation.gaps + validation[c.id].gaps for c in sound]
        weights = self._task.fitness.weights(self._seen)
        return [sound[index] for index in complementary(gaps, self._set_size, weights)]

    async def _final_codes(self, candidates: list[Candidate]) -> dict[int, str]:
        async def final(candidate: Candidate) -> tuple[int, str]:
            code = self._pure_code(candidate)
            if self._task.simplifies:
                code = await simplified(code, self._task, self._seen)
            return candidate.id, code

        return dict(await asyncio.gather(*map(final, _once(candidates))))

    def _pure_code(self, candidate: Candidate) -> str:
        """It may come from a plug-in's step, or from somebody else's store."""
        try:
            return self._task.signature.pure(candidate.code)
        except Misconduct as refusal:
            raise InputError(f"candidate {candidate.id} won, but is impure: {refusal}") from refusal

    async def _test(self, scorers: dict[str, Scorer]) -> dict[str, Performance]:
        self._announce("Measuring the winner and the baselines on the test instances")
        results = await self._task.compare(list(scorers.values()), self._task.splits["test"])
        return dict(zip(scorers, results, strict=True))


def _once(candidates: list[Candidate]) -> list[Candidate]:
    return list({candidate.id: candidate for candidate in candidates}.values())


def described(candidate: Candidate) -> dict[str, Any]:
    return {
        "id": candidate.id,
        "generation": candidate.generation,
        "description": candidate.description,
        "code": candidate.code,
        "fitness": candidate.fitness,
        "train_gap": fmean(candidate.evaluation.gaps),
        "train_gaps_by_family": candidate.evaluation.families,
    }


def _faults(*performances: Performance) -> list[str]:
    return [f"{o.status}: {o.message}" for p in performances for o in p.outcomes if o.misbehaved]


def _row(performance: Performance) -> dict[str, Any]:
    return {
        "gap": performance.mean,
        "standard_error": _standard_error(performance.gaps),
        "solved": performance.solved,
        "ratio": performance.ratio if len(performance.families) > 1 else None,
        "gaps_by_family": performance.families,
        "gaps": list(performance.gaps),
    }


def paired(ours: Sequence[float], theirs: Sequence[float]) -> dict[str, Any]:
    """The mean difference, with Student's 95% interval."""
    differences = [a - b for a, b in zip(ours, theirs, strict=True)]
    mean, error = fmean(differences), _standard_error(differences)
    if error is None:
        return {"difference": mean, "interval": None}
    margin = float(stdtrit(len(differences) - 1, 0.975)) * error
    return {"difference": mean, "interval": [mean - margin, mean + margin]}


def _standard_error(values: Sequence[float]) -> float | None:
    return stdev(values) / math.sqrt(len(values)) if len(values) > 1 else None
