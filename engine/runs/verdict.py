"""Choose the winner on the validation instances, then measure it once on the test instances."""

import asyncio
import math
from collections.abc import Callable, Sequence
from statistics import fmean, stdev
from typing import Any

from scipy.special import stdtrit

from engine.candidate import Candidate
from engine.errors import InputError
from engine.ranking import complementary
from engine.rewriting.sets import joined
from engine.runs.simplifying import simplified
from engine.runs.tally import Tally
from engine.scoring.catalogue import SCIP_BASELINES, returning
from engine.scoring.diving import DivingTask, Performance
from engine.scoring.jobs import Scorer
from engine.scoring.signature import pure
from engine.settings import TaskSettings
from sandbox.errors import Misconduct

WINNER, SET, FIRST = "winner", "set", "best of generation 1"
_PLAIN = {"return candsfrac, True": returning("candsfrac, True")}
_ALL_SCIP = "scip:all"


class Verdict:
    def __init__(
        self, task: DivingTask, settings: TaskSettings, announce: Callable[[str], None]
    ) -> None:
        self._task = task
        self._settings = settings
        self._announce = announce
        self._seen = [*task.train, *task.splits["validation"]]

    async def on(self, tally: Tally, population: list[Candidate]) -> dict[str, Any]:
        """The keys `best`, `set`, `pareto`, `test` and `against_scip` of the summary."""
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
                scorers[SET] = Scorer(pure(joined([codes[member.id] for member in members])))
            except Misconduct:  # Together they may pass the limit on size.
                members.pop()
        if tally.best_of_first:
            scorers[FIRST] = Scorer(tally.best_of_first.code)
        test = await self._test(scorers | _PLAIN | SCIP_BASELINES, with_all=bool(members))
        # SCIP's diver is picked on the test instances themselves, which can only favour it.
        rival = min(SCIP_BASELINES, key=lambda name: test[name].mean)
        together = members and {
            "members": [member.id for member in members],
            "code": scorers[SET].source,
            "test_gap": test[SET].mean,
            "faults": _faults(test[SET]),
            "against_scip": {"diver": _ALL_SCIP, **_paired(test[SET].gaps, test[_ALL_SCIP].gaps)},
        }
        return {
            "best": _candidate(winner)
            | {
                "code": codes[winner.id],
                "validation_gap": validation[winner.id].mean,
                "test_gap": test[WINNER].mean,
                "faults": _faults(validation[winner.id], test[WINNER]),
            },
            "set": together or None,
            "pareto": list(map(_candidate, tally.front)) if self._task.fitness.yardsticks else [],
            "test": {name: _described(performance) for name, performance in test.items()},
            "against_scip": {"diver": rival, **_paired(test[WINNER].gaps, test[rival].gaps)},
        }

    def _shortlist(self, pool: list[Candidate], finalists: list[Candidate]) -> list[Candidate]:
        """Those that may join the set: the finalists, and twice as many as it has places."""
        if (size := self._settings.set_size) == 1:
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
        return [sound[index] for index in complementary(gaps, self._settings.set_size, weights)]

    async def _final_codes(self, candidates: list[Candidate]) -> dict[int, str]:
        async def final(candidate: Candidate) -> tuple[int, str]:
            code = _pure_code(candidate)
            if self._settings.simplify:
                code = await simplified(code, self._task, self._seen)
            return candidate.id, code

        return dict(await asyncio.gather(*map(final, _once(candidates))))

    async def _test(self, scorers: dict[str, Scorer], with_all: bool) -> dict[str, Performance]:
        self._announce("Measuring the winner and the baselines on the test instances")
        instances = self._task.splits["test"]
        results = await self._task.compare(list(scorers.values()), instances)
        test = dict(zip(scorers, results, strict=True))
        if with_all:
            test[_ALL_SCIP] = self._task.together([test[n] for n in SCIP_BASELINES], instances)
        return test


def _once(candidates: list[Candidate]) -> list[Candidate]:
    return list({candidate.id: candidate for candidate in candidates}.values())


def _pure_code(candidate: Candidate) -> str:
    """It may come from a plug-in's step, or from somebody else's store."""
    try:
        return pure(candidate.code)
    except Misconduct as refusal:
        raise InputError(f"candidate {candidate.id} won, but is impure: {refusal}") from refusal


def _candidate(candidate: Candidate) -> dict[str, Any]:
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


def _described(performance: Performance) -> dict[str, Any]:
    return {
        "gap": performance.mean,
        "standard_error": _standard_error(performance.gaps),
        "solved": performance.solved,
        "ratio": performance.ratio if len(performance.families) > 1 else None,
        "gaps_by_family": performance.families,
        "gaps": list(performance.gaps),
    }


def _paired(ours: Sequence[float], theirs: Sequence[float]) -> dict[str, Any]:
    """The mean difference, with Student's 95% interval."""
    differences = [a - b for a, b in zip(ours, theirs, strict=True)]
    mean, error = fmean(differences), _standard_error(differences)
    if error is None:
        return {"difference": mean, "interval": None}
    margin = float(stdtrit(len(differences) - 1, 0.975)) * error
    return {"difference": mean, "interval": [mean - margin, mean + margin]}


def _standard_error(values: Sequence[float]) -> float | None:
    return stdev(values) / math.sqrt(len(values)) if len(values) > 1 else None
