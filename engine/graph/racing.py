"""The `evaluate` step, which can give up early on losers and twins."""

import asyncio
import math
from statistics import fmean, stdev

from scipy.special import stdtrit

from agents.program import Program
from engine.candidate import OUTRACED, TWIN, Candidate, Evaluation, by_fitness
from engine.graph.steps import ChainContext, ChainStep
from engine.scoring.jobs import Outcome, Scorer
from engine.tasks.scored import ScorerTask

_RIVAL_RANK = 3
"""Not the fittest, which owes the most to luck on these very instances."""
_FIRST_HEAT = 4
_TWINS_AFTER = 8
_CONFIDENCE = 0.9


class Evaluate(ChainStep):
    """The task's own check, then its sandboxed evaluation."""

    race: bool = False
    """Stop once it is clearly behind the third fittest member, or dives as a member does."""

    @property
    def needs_instances(self) -> bool:
        return self.race

    async def judge(self, draft: Program, context: ChainContext) -> tuple[Program, Evaluation]:
        task, dropped = context.task, None
        program = task.admit(draft)
        if self.race and context.population and isinstance(task, ScorerTask):
            dropped = await _race(program.code, context.population, task)
        return program, dropped or await task.score(program.code)


async def _race(code: str, population: list[Candidate], task: ScorerTask) -> Evaluation | None:
    """Heats double in size, over the training instances in their fixed order."""
    rival = sorted(population, key=by_fitness)[:_RIVAL_RANK][-1]
    size = _FIRST_HEAT * max(1, len(task.fitness.yardsticks) // 2)
    while size < len(task.train):
        heat = task.train[:size]
        outcomes = await task.trials(Scorer(code), heat)
        if outcomes[-1].misbehaved:
            return Evaluation(outcomes[-1].status, outcomes[-1].message)
        if size >= _TWINS_AFTER and (twin := await _twin(outcomes, population, task)):
            return Evaluation(TWIN, f"it chooses exactly as candidate {twin.id} does")
        ours = task.performance(heat, outcomes).costs
        theirs = task.performance(heat, await task.trials(Scorer(rival.code), heat)).costs
        weighted = zip(task.fitness.weights(heat), ours, theirs, strict=True)
        if clearly_positive([weight * (a - b) for weight, a, b in weighted]):
            return Evaluation(OUTRACED, f"it was clearly behind after {size} instances")
        size *= 2
    return None


def clearly_positive(differences: list[float]) -> bool:
    """A one-sided paired Student test."""
    error = stdev(differences) / math.sqrt(len(differences))
    return fmean(differences) > float(stdtrit(len(differences) - 1, _CONFIDENCE)) * error


async def _twin(
    outcomes: list[Outcome], population: list[Candidate], task: ScorerTask
) -> Candidate | None:
    heat, paths = task.train[: len(outcomes)], [outcome.path for outcome in outcomes]
    gaps = task.performance(heat, outcomes).gaps
    suspects = [member for member in population if member.evaluation.gaps[: len(heat)] == gaps]
    theirs = await asyncio.gather(*(task.trials(Scorer(s.code), heat) for s in suspects))
    alike = (s for s, o in zip(suspects, theirs, strict=True) if [d.path for d in o] == paths)
    # Where there was nothing to dive on, all are alike.
    return next(alike, None) if any(outcome.steps for outcome in outcomes) else None
