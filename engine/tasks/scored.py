"""Tasks whose candidates score variables: fitness on training instances, comparisons on others."""

import asyncio
from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing, contextmanager
from dataclasses import dataclass, replace
from operator import add, itemgetter
from statistics import fmean
from typing import Any, ClassVar, Self

from pydantic import Field

from agents.program import Program
from engine.candidate import VALID, Evaluation
from engine.errors import InputError
from engine.graph.source import Source
from engine.graph.validation import instances_at
from engine.runs.folder import INSTANCES
from engine.runs.sharing import Sharing
from engine.scoring.brief import Ranges
from engine.scoring.fitness import Fitness, WorkPenalty, by_family
from engine.scoring.gaps import Reference, counted_gap
from engine.scoring.instances import Instance, split_families
from engine.scoring.jobs import SOLVED, Outcome, Root, Scorer, Target, best_of
from engine.scoring.pool import Pool
from engine.scoring.signature import SET, Signature
from engine.scoring.station import Setup
from engine.settings import ScorerLimits, Split
from engine.tasks.base import Site, Summary, Task, TaskSettings
from sandbox.errors import Misconduct

_PROBED_PER_FAMILY = 3


class ScorerSettings(TaskSettings):
    instances: str | None = Field(min_length=1)
    split: Split = Split()
    simplify: bool = True
    limits: ScorerLimits = ScorerLimits()

    def resolved(self, source: Source) -> Self:
        instances = self.instances and instances_at(source, self.instances)
        return self.model_copy(update={"instances": instances})

    @property
    def sources(self) -> dict[str, tuple[str, Split]]:
        """For each family, where its instances are and how many to take."""
        return {"all": (self.instances or "", self.split)}


@dataclass(frozen=True)
class Performance:
    """One scorer on some instances."""

    gaps: tuple[float, ...]
    outcomes: tuple[Outcome, ...]
    costs: tuple[float, ...]
    """The gaps, plus the penalty for work."""
    fitness: float
    """Of the costs."""
    ratio: float
    """As the fitness, but of the gaps."""
    families: dict[str, float]

    @property
    def mean(self) -> float:
        return fmean(self.gaps)

    @property
    def solved(self) -> int:
        return sum(outcome.status == SOLVED for outcome in self.outcomes)

    @property
    def misbehaved(self) -> bool:
        return any(outcome.misbehaved for outcome in self.outcomes)

    def per_trial(self, fact: str) -> float:
        return fmean(getattr(outcome, fact) for outcome in self.outcomes)


class ScorerTask(Task):
    """A trial is one scorer on one instance. Its gap is that of its value to the reference's."""

    signature: ClassVar[Signature]
    rivals: ClassVar[dict[str, Scorer]]
    """The best of these on an instance is its reference."""
    probe: ClassVar[Scorer]
    """A plain scorer, to learn the sizes of the features with."""
    nothing_to_do: ClassVar[str]

    def __init__(self, settings: ScorerSettings, site: Site) -> None:
        self._site, self._limits, self.simplifies = site, settings.limits, settings.simplify
        site.progress.status("Reading the instances")
        where = site.seed, site.folder / INSTANCES, site.progress.note
        self.splits = split_families(settings.sources, *where)
        counts = (f"{len(split)} {name}" for name, split in self.splits.items() if split)
        site.progress.note(f"Instances: {', '.join(counts)}")
        self.train, self.announce = self.splits["train"], site.progress.status
        self.features, self.lp = tuple(self.signature.features), ""
        self.fitness = Fitness()
        self._setup = Setup(self.signature)
        self._penalty = WorkPenalty()
        self._kept_warm = set(self.train)
        self._optima: dict[str, float] = {}
        self._references: dict[Instance, Reference | None] = {}
        self._evaluating: Sharing[str, Evaluation] = Sharing()

    def identity(self, settings: dict[str, Any]) -> dict[str, Any]:
        del settings["instances"]
        return {
            "task": settings,
            "instances": {i.digest: i.name for split in self.splits.values() for i in split},
            "splits": {name: [i.digest for i in split] for name, split in self.splits.items()},
        }

    @contextmanager
    def sandboxed(self) -> Iterator[str]:
        site = self._site
        with Pool(
            site.sandbox, site.workers, self._limits, site.progress.note, self._setup
        ) as pool:
            self._pool = pool
            yield pool.backend

    @abstractmethod
    def behaviour(self, result: Performance) -> tuple[str, dict[str, float]]:
        """In words for prompts, and as metrics. Neither depends on the clock."""

    @property
    def facts(self) -> Summary:
        return {"instances": {name: [i.name for i in split] for name, split in self.splits.items()}}

    async def _fix_references(self) -> dict[str, list[Ranges]]:
        """Gives the probe's surveys, by family."""
        await asyncio.gather(*map(self._fix_reference, self.train))
        roots = await asyncio.gather(*map(self._root, self.train))
        pairs = zip(self.train, roots, strict=True)
        self._sample = sample_of([instance for instance, root in pairs if root.fractional])
        if not self._sample:
            raise InputError(f"no training instance has anything to {self.nothing_to_do}")
        plain = await self.trials(self.probe, self._sample)
        if plain[-1].misbehaved:
            raise InputError(f"even a one-line scorer {plain[-1].message}; raise task.limits")
        surveys = defaultdict(list)
        for instance, survey in zip(self._sample, await self.survey(self.probe), strict=False):
            surveys[instance.family].append(survey)
        return surveys

    def admit(self, program: Program) -> Program:
        """As the gate re-emits it, if it is one function."""
        code, function = self.signature.pure(program.code), self.signature.function
        members = self.signature.members(code)
        if list(members) != [function]:
            raise Misconduct("forbidden", f"a candidate is one function, and may not define {SET}")
        if barred := set(members[function]) - set(self.features):
            raise Misconduct("forbidden", f"the feature {min(barred)} is not offered in this run")
        return replace(program, code=code)

    async def score(self, code: str) -> Evaluation:
        """On the training instances, with no gate."""
        return await self._evaluating.of(code, lambda: self._evaluate(Scorer(code)))

    async def trials(self, scorer: Scorer, instances: Sequence[Instance]) -> list[Outcome]:
        """Stops at the first instance, in their order, on which the scorer misbehaves."""
        outcomes = []
        async with aclosing(self._in_order(scorer, instances)) as arriving:
            async for outcome in arriving:
                outcomes.append(outcome)
                if outcome.misbehaved:
                    break
        return outcomes

    async def survey(self, scorer: Scorer) -> list[Ranges]:
        """The sizes of the features and of its scores, on a few training instances."""
        watched = replace(scorer, survey=self.features)
        return [outcome.ranges for outcome in await self.trials(watched, self._sample)]

    async def compare(
        self, scorers: Sequence[Scorer], instances: Sequence[Instance], referenced: bool = True
    ) -> list[Performance]:
        """All scorers are queued for an instance together, so that it is loaded once.

        If not `referenced`, gaps are against the best of these scorers, which costs no trial.
        """
        in_flight = asyncio.Semaphore(256)

        async def on_instance(instance: Instance) -> list[tuple[float, Outcome]]:
            async with in_flight:
                everyone = {*scorers, *(self._needed_for_reference(instance) if referenced else ())}
                trials = {s: asyncio.ensure_future(self._trial(s, instance)) for s in everyone}
                root, *_ = await asyncio.gather(self._root(instance), *trials.values())
                outcomes = [trials[scorer].result() for scorer in scorers]
                if referenced:
                    reference = await self._fix_reference(instance)
                else:
                    behaved = [o for o in outcomes if not o.misbehaved] or outcomes
                    reference = reference_of(best_of(behaved, root.maximise).value, root)
                return [(counted_gap(reference, o.value), o) for o in outcomes]

        table = await asyncio.gather(*map(on_instance, instances))
        columns = (zip(*row, strict=True) for row in zip(*table, strict=True))
        return [self._performance(instances, *column) for column in columns]

    def together(self, members: list[Performance], instances: Sequence[Instance]) -> Performance:
        """As a set, which gets the best of them on each instance."""
        columns = zip(*(zip(m.gaps, m.outcomes, strict=True) for m in members), strict=True)
        gaps, outcomes = zip(*(min(column, key=itemgetter(0)) for column in columns), strict=True)
        return self._performance(instances, gaps, outcomes)

    def performance(self, instances: Sequence[Instance], outcomes: list[Outcome]) -> Performance:
        """On instances whose references are fixed."""
        pairs = zip(instances, outcomes, strict=True)
        gaps = tuple(counted_gap(self._references[i], outcome.value) for i, outcome in pairs)
        return self._performance(instances, gaps, tuple(outcomes))

    def _performance(
        self, instances: Sequence[Instance], gaps: tuple[float, ...], outcomes: tuple[Outcome, ...]
    ) -> Performance:
        costs = tuple(map(add, gaps, map(self._penalty.of, instances, outcomes)))
        fitness, ratio = (self.fitness.of(instances, values) for values in (costs, gaps))
        return Performance(gaps, outcomes, costs, fitness, ratio, by_family(instances, gaps))

    async def _evaluate(self, scorer: Scorer) -> Evaluation:
        outcomes = await self.trials(scorer, self.train)
        if outcomes[-1].misbehaved:
            return Evaluation(outcomes[-1].status, outcomes[-1].message)
        result = self.performance(self.train, outcomes)
        words, metrics = self.behaviour(result)
        return Evaluation(
            VALID, words, result.gaps, result.fitness, result.families, False, metrics
        )

    async def _in_order(
        self, scorer: Scorer, instances: Sequence[Instance]
    ) -> AsyncGenerator[Outcome]:
        trials = [asyncio.create_task(self._trial(scorer, instance)) for instance in instances]
        try:
            for trial in trials:
                yield await trial
        finally:
            for trial in trials:
                trial.cancel()
            await asyncio.gather(*trials, return_exceptions=True)

    def _needed_for_reference(self, instance: Instance) -> list[Scorer]:
        return [] if instance.name in self._optima else list(self.rivals.values())

    async def _fix_reference(self, instance: Instance) -> Reference | None:
        trials = [self._trial(scorer, instance) for scorer in self._needed_for_reference(instance)]
        root, outcomes = await asyncio.gather(self._root(instance), asyncio.gather(*trials))
        found = best_of(outcomes, root.maximise).value if outcomes else None
        self._references[instance] = reference_of(self._optima.get(instance.name, found), root)
        return self._references[instance]

    async def _root(self, instance: Instance) -> Root:
        target = Target(instance, self.lp)
        if not (root := self._site.store.root(target)):
            root = await self._pool.root(target, keep=instance in self._kept_warm)
            self._site.store.add_root(target, root)
        return root

    async def _trial(self, scorer: Scorer, instance: Instance, other_lp: str = "") -> Outcome:
        target = Target(instance, other_lp or self.lp)
        if not (outcome := self._site.store.trial(target, scorer)):
            keep = instance in self._kept_warm and not other_lp
            outcome = await self._pool.trial(target, scorer, keep)
            self._site.store.add_trial(target, scorer, outcome)
        return outcome


def reference_of(value: float | None, root: Root) -> Reference | None:
    value = root.bound if value is None else value
    return None if value is None else Reference(value, root.maximise)


def sample_of(instances: Sequence[Instance]) -> list[Instance]:
    taken: Counter[str] = Counter()
    sample = []
    for instance in instances:
        taken[instance.family] += 1
        if taken[instance.family] <= _PROBED_PER_FAMILY:
            sample.append(instance)
    return sample
