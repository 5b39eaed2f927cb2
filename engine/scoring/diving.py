"""The diving task: fitness on the training instances, and comparisons on the others."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from operator import add, itemgetter
from statistics import fmean

from agents.program import Program
from engine.candidate import VALID, Evaluation
from engine.errors import InputError
from engine.runs.store import Store
from engine.scoring.brief import Ranges, diving_brief
from engine.scoring.catalogue import SCIP_BASELINES, returning
from engine.scoring.fitness import Fitness, WorkPenalty, Yardstick, by_family
from engine.scoring.gaps import Reference, counted_gap
from engine.scoring.instances import SPLITS, Instance
from engine.scoring.jobs import SOLVED, Outcome, Root, Scorer, Target, best_of
from engine.scoring.pool import Pool
from engine.scoring.signature import FUNCTION, SET, members_of, pure
from engine.settings import TaskSettings
from sandbox.errors import Misconduct
from solver_adapters.dive import ALL_FEATURES, PAPER
from solver_adapters.settings import LP_SETTINGS

_PROBES = (returning("candsfrac, True"), returning("-candsfrac, False"))
_PROBED_PER_FAMILY = 3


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


class DivingTask:
    """Call `prepare` first. Every result is stored as it arrives, and never computed twice."""

    def __init__(
        self, splits: dict[str, list[Instance]], optima: dict[str, float], pool: Pool, store: Store
    ) -> None:
        self.splits = splits
        self.train = splits["train"]
        self.fitness = Fitness()
        self._penalty = WorkPenalty()
        self._kept_warm = set(self.train)
        self._optima = optima
        self._pool = pool
        self._store = store
        self._references: dict[Instance, Reference | None] = {}
        self._evaluating: dict[str, asyncio.Task[Evaluation]] = {}

    async def prepare(self, settings: TaskSettings) -> None:
        """Fix the LP settings, the references and the brief, before any candidate exists."""
        self.features = PAPER if settings.features == "paper" else tuple(ALL_FEATURES)
        self.lp = await self._fewest_iterations() if settings.lp == "auto" else settings.lp
        await asyncio.gather(*map(self._fix_reference, self.train))
        roots = await asyncio.gather(*map(self._root, self.train))
        self._divable = [i for i, root in zip(self.train, roots, strict=True) if root.fractional]
        if not self._divable:
            raise InputError(
                "no training instance has anything to dive on: each is settled by presolving or "
                "its root LP, or its root takes longer than task.limits.solver_seconds"
            )
        if len(settings.families) > 1:
            self.fitness = Fitness({f: await self._yardstick(f) for f in settings.families})
        sample = _sample(self._divable)
        plain = await self.dives(_PROBES[0], sample)
        if plain[-1].misbehaved:
            raise InputError(f"even a one-line scorer {plain[-1].message}; raise task.limits")
        work = (outcome.work for outcome in plain)
        self._penalty = await self._price(settings.work_penalty, by_family(sample, work))
        surveys = defaultdict(list)
        for instance, survey in zip(sample, await self.survey(_PROBES[0]), strict=False):
            surveys[instance.family].append(survey)
        yardsticks = self.fitness.yardsticks
        self.brief = diving_brief(self.features, surveys, yardsticks, self._penalty.points)

    @property
    def reference_label(self) -> str:
        known = [i.name in self._optima for split in SPLITS for i in self.splits[split]]
        divers = "the best of SCIP's seven divers on each instance (its LP bound if all fail)"
        if not any(known):
            return divers
        return "the known optimum" if all(known) else f"the optimum where known, else {divers}"

    def admit(self, program: Program) -> Program:
        """The program as the gate re-emits it, if it is one dive. Raises `Misconduct`."""
        code = pure(program.code)
        members = members_of(code)
        if list(members) != [FUNCTION]:
            raise Misconduct("forbidden", f"a candidate is one function, and may not define {SET}")
        if barred := set(members[FUNCTION]) - set(self.features):
            raise Misconduct("forbidden", f"the feature {min(barred)} is not offered in this run")
        return replace(program, code=code)

    async def score(self, code: str) -> Evaluation:
        """Dive on the training instances, with no gate. Twins in flight share one evaluation."""
        if not (running := self._evaluating.get(code)):
            running = self._evaluating[code] = asyncio.create_task(self._evaluate(Scorer(code)))
            running.add_done_callback(lambda _: self._evaluating.pop(code))
        return await running

    async def dives(self, scorer: Scorer, instances: Sequence[Instance]) -> list[Outcome]:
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
        return [outcome.ranges for outcome in await self.dives(watched, _sample(self._divable))]

    async def compare(
        self, scorers: Sequence[Scorer], instances: Sequence[Instance], referenced: bool = True
    ) -> list[Performance]:
        """All scorers are queued for an instance together, so that it is loaded once.

        If not `referenced`, gaps are against the best of these scorers, which costs no dive.
        """
        in_flight = asyncio.Semaphore(256)

        async def on_instance(instance: Instance) -> list[tuple[float, Outcome]]:
            async with in_flight:
                everyone = {*scorers, *(self._needed_for_reference(instance) if referenced else ())}
                dives = {s: asyncio.ensure_future(self._dive(s, instance)) for s in everyone}
                root, *_ = await asyncio.gather(self._root(instance), *dives.values())
                outcomes = [dives[scorer].result() for scorer in scorers]
                if referenced:
                    reference = await self._fix_reference(instance)
                else:
                    behaved = [o for o in outcomes if not o.misbehaved] or outcomes
                    reference = _reference(best_of(behaved, root.maximise).objective, root)
                return [(counted_gap(reference, o.objective), o) for o in outcomes]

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
        gaps = tuple(counted_gap(self._references[i], outcome.objective) for i, outcome in pairs)
        return self._performance(instances, gaps, tuple(outcomes))

    def _performance(
        self, instances: Sequence[Instance], gaps: tuple[float, ...], outcomes: tuple[Outcome, ...]
    ) -> Performance:
        costs = tuple(map(add, gaps, map(self._penalty.of, instances, outcomes)))
        fitness, ratio = (self.fitness.of(instances, values) for values in (costs, gaps))
        return Performance(gaps, outcomes, costs, fitness, ratio, by_family(instances, gaps))

    async def _evaluate(self, scorer: Scorer) -> Evaluation:
        outcomes = await self.dives(scorer, self.train)
        if outcomes[-1].misbehaved:
            return Evaluation(outcomes[-1].status, outcomes[-1].message)
        result = self.performance(self.train, outcomes)
        return Evaluation(VALID, _behaviour(result), result.gaps, result.fitness, result.families)

    async def _in_order(
        self, scorer: Scorer, instances: Sequence[Instance]
    ) -> AsyncGenerator[Outcome]:
        dives = [asyncio.create_task(self._dive(scorer, instance)) for instance in instances]
        try:
            for dive in dives:
                yield await dive
        finally:
            for dive in dives:
                dive.cancel()
            await asyncio.gather(*dives, return_exceptions=True)

    def _needed_for_reference(self, instance: Instance) -> list[Scorer]:
        return [] if instance.name in self._optima else list(SCIP_BASELINES.values())

    async def _fix_reference(self, instance: Instance) -> Reference | None:
        dives = [self._dive(scorer, instance) for scorer in self._needed_for_reference(instance)]
        root, outcomes = await asyncio.gather(self._root(instance), asyncio.gather(*dives))
        found = best_of(outcomes, root.maximise).objective if outcomes else None
        self._references[instance] = _reference(self._optima.get(instance.name, found), root)
        return self._references[instance]

    async def _yardstick(self, family: str) -> Yardstick:
        instances = [instance for instance in self.train if instance.family == family]
        divers = await self.compare(list(SCIP_BASELINES.values()), instances)
        best = min(divers, key=lambda diver: diver.mean)
        ideals = [_reference(self._optima.get(i.name), await self._root(i)) for i in instances]
        objectives = (outcome.objective for outcome in best.outcomes)
        return Yardstick(best.mean, fmean(map(counted_gap, ideals, objectives)))

    async def _price(self, share: float, plain: dict[str, float]) -> WorkPenalty:
        """A fixed price would swamp the gaps of a family on which all divers come close."""
        if not share:
            return WorkPenalty()
        yardsticks = self.fitness.yardsticks or {f: await self._yardstick(f) for f in plain}
        return WorkPenalty({f: share * yardsticks[f].room for f in plain}, plain)

    async def _fewest_iterations(self) -> str:
        """Iterations, unlike seconds, give the same choice on every machine."""

        async def cost(lp: str) -> tuple[int, int]:
            outcomes = await asyncio.gather(
                *(self._dive(p, i, lp) for i in _sample(self.train) for p in _PROBES)
            )
            trouble = sum(outcome.status not in (SOLVED, "no_solution") for outcome in outcomes)
            return trouble, sum(outcome.lp_iterations for outcome in outcomes)

        costs = dict(zip(LP_SETTINGS, await asyncio.gather(*map(cost, LP_SETTINGS)), strict=True))
        return min(costs, key=costs.__getitem__)

    async def _root(self, instance: Instance) -> Root:
        target = Target(instance, self.lp)
        if not (root := self._store.root(target)):
            root = await self._pool.root(target, keep=instance in self._kept_warm)
            self._store.add_root(target, root)
        return root

    async def _dive(self, scorer: Scorer, instance: Instance, trial_lp: str = "") -> Outcome:
        target = Target(instance, trial_lp or self.lp)
        if not (outcome := self._store.dive(target, scorer)):
            keep = instance in self._kept_warm and not trial_lp
            outcome = await self._pool.dive(target, scorer, keep)
            self._store.add_dive(target, scorer, outcome)
        return outcome


def _reference(value: float | None, root: Root) -> Reference | None:
    value = root.bound if value is None else value
    return None if value is None else Reference(value, root.maximise)


def _sample(instances: Sequence[Instance]) -> list[Instance]:
    taken: Counter[str] = Counter()
    sample = []
    for instance in instances:
        taken[instance.family] += 1
        if taken[instance.family] <= _PROBED_PER_FAMILY:
            sample.append(instance)
    return sample


def _behaviour(result: Performance) -> str:
    """For prompts. It holds nothing that depends on the clock."""
    steps, up = (sum(getattr(o, key) for o in result.outcomes) for key in ("steps", "steps_up"))
    count = len(result.outcomes)
    text = (
        f"It finds a solution on {result.solved} of {count} instances. A dive takes "
        f"{steps / count:.0f} steps on average, and {up / max(steps, 1):.0%} of them round up."
    )
    if len(result.families) > 1:
        gaps = ", ".join(f"{family} {gap:.2f}" for family, gap in result.families.items())
        return f"Mean gap by family: {gaps}. {text}"
    return text
