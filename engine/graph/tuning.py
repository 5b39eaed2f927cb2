"""The `tune` step: CMA-ES on a scorer's constants. It costs trials, and no call to a model."""

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from statistics import median
from typing import Any

import numpy as np
from pydantic import Field

from agents.program import Feature, Program
from engine.candidate import Evaluation
from engine.graph.steps import ChainContext, ChainStep
from engine.rewriting import constants, terms
from engine.scoring.instances import TUNING, Instance
from engine.scoring.jobs import Scorer
from engine.scoring.signature import Signature
from engine.tasks.scored import ScorerTask
from solver_adapters.survey import SCORE

_TERM_STEP = 0.25
"""A new term's first steps, as a share of the spread of the scores."""
_SCREENING_SHARE = 0.5

Point = Sequence[float]


@dataclass(frozen=True)
class _Term:
    text: str
    unit: float
    """The weight at which it moves the scores a little."""


class Tune(ChainStep):
    """Gaps are noisy, so each round meets new instances, and the result is a mean, not a best."""

    rounds: int = Field(default=10, ge=2, le=10_000)
    samples: int = Field(default=20, ge=4, le=1000)
    instances: int | None = Field(default=None, ge=1, le=10_000)
    """In each round. By default, a fifth as many as there are training instances."""
    terms: int = Field(default=4, ge=0, le=30)
    """It first tries a term in every unused feature, and keeps this many of them."""

    @property
    def needs_instances(self) -> bool:
        return True

    async def judge(self, draft: Program, context: ChainContext) -> tuple[Program, Evaluation]:
        task = context.task
        assert isinstance(task, ScorerTask)
        program = task.admit(draft)
        if not (before := await task.score(program.code)).valid:
            return program, before
        search = _Search(self, task, context)
        code, units = program.code, await _units(program.code, task) if self.terms else {}
        added: dict[str, float] = {}
        rounds = self.rounds
        if len(units) > self.terms:
            rounds -= (screening := round(self.rounds * _SCREENING_SHARE))
            code, added = await search.run(code, dict.fromkeys(units, 0.0), units, screening)
            units = {f: units[f] for f in sorted(units, key=lambda f: -abs(added[f]))[: self.terms]}
        code, added = await search.run(code, {f: added.get(f, 0.0) for f in units}, units, rounds)
        tuned = task.admit(
            Program(_written(task.signature, code, added, units), _described(program, added))
        )
        after = await task.score(tuned.code)
        return (tuned, replace(after, tuned=True)) if after.valid else (program, before)


class _Search:
    def __init__(self, options: Tune, task: ScorerTask, context: ChainContext) -> None:
        self._options = options
        self._task = task
        self._context = context
        self._instances = _endless(task)
        self._random = np.random.default_rng(context.rng.getrandbits(63))
        self._round = 0
        self._batch = options.instances or max(2, round(len(task.train) / 5))

    async def run(
        self, code: str, added: dict[str, float], units: dict[str, _Term], rounds: int
    ) -> tuple[str, dict[str, float]]:
        """The code with better constants, and better weights for the added terms, in `units`."""
        own = constants.count(code)

        def split(point: Point) -> tuple[str, dict[str, float]]:
            return constants.moved(code, point[:own]), dict(zip(added, point[own:], strict=False))

        start = [0.0] * own + list(added.values())
        if not start:
            return code, added
        # CMA-ES needs two dimensions; a spare one changes nothing.
        start += [0.0] * (len(start) == 1)
        written = partial(_written, self._task.signature)
        return split(await self._minimise(lambda p: written(*split(p), units), start, rounds))

    async def _minimise(self, code_at: Callable[[Point], str], start: Point, rounds: int) -> Point:
        strategy, means = self._strategy(start), []
        for _ in range(rounds):
            self._round += 1
            self._context.announce(f"Tuning, round {self._round} of {self._options.rounds}")
            points = strategy.ask()
            batch = list(dict.fromkeys(islice(self._instances, self._batch)))
            scorers = [Scorer(code_at(point.tolist())) for point in points]
            results = await self._task.compare(scorers, batch, referenced=False)
            # Only the order counts, and a fault ranks last.
            worst = max(result.fitness for result in results) + 1
            strategy.tell(points, [worst if r.misbehaved else r.fitness for r in results])
            means.append(strategy.mean.copy())
        return list(map(float, np.mean(means[-math.ceil(rounds / 3) :], axis=0)))

    def _strategy(self, start: Point) -> Any:
        with warnings.catch_warnings(action="ignore"):  # It warns of plots that we do not draw.
            import cma

        options = {
            "popsize": self._options.samples,
            "randn": lambda *shape: self._random.standard_normal(shape),
            "seed": math.nan,  # Leaves NumPy's global source alone.
            "verbose": -9,
        }
        return cma.CMAEvolutionStrategy(start, 1.0, options)


async def _units(code: str, task: ScorerTask) -> dict[str, _Term]:
    """A term for each feature that tells variables apart."""
    surveys = [survey for survey in await task.survey(Scorer(code)) if SCORE in survey]

    def spread(name: str) -> float:
        return median([survey[name][3] for survey in surveys if name in survey] or [0.0])

    size = _TERM_STEP * (spread(SCORE) or 1.0)
    return {
        feature.name: _term(feature, size / spread(feature.name))
        for feature in task.brief.features
        if spread(feature.name) > 1e-9 and terms.can_add(code, feature.name, task.signature)
    }


def _term(feature: Feature, linear_unit: float) -> _Term:
    """A sum of logarithms is a product of powers, which tunes far better than a plain sum."""
    if feature.kind is bool or feature.low < 0 < feature.high or not feature.typical:
        return _Term(feature.name, linear_unit)
    size = f"abs({feature.name})" if feature.signed else feature.name
    return _Term(f"math.log({size} + {0.1 * feature.typical:.2g})", linear_unit * feature.typical)


def _written(
    signature: Signature, code: str, added: dict[str, float], units: dict[str, _Term]
) -> str:
    weights = {units[f].text: w * units[f].unit for f, w in added.items() if w}
    return terms.with_added(code, weights, signature)


def _described(original: Program, added: dict[str, float]) -> str:
    extended = f", with new terms in {', '.join(added)}" if added else ""
    return f"{original.description} Then tuned{extended}.".strip()


def _endless(task: ScorerTask) -> Iterator[Instance]:
    """The tuning instances first, as no selection has been fitted to them."""
    while True:
        yield from task.splits[TUNING]
        yield from task.train
