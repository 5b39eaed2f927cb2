"""The diving task: fitness on the training instances, and comparisons on the others."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from agents.program import Program
from engine.candidate import VALID, Evaluation
from engine.errors import InputError
from engine.runs.store import Store
from engine.scoring.brief import diving_brief
from engine.scoring.gaps import Reference, counted_gap
from engine.scoring.instances import Instance
from engine.scoring.jobs import FUNCTION, SOLVED, Outcome, Root, Scorer, Target
from engine.scoring.pool import Pool
from sandbox.errors import Misconduct
from sandbox.gate import purify
from solver_adapters.dive import FEATURES
from solver_adapters.settings import LP_SETTINGS, SCIP_DIVERS


def returning(returned: str) -> Scorer:
    return Scorer(f"def {FUNCTION}({', '.join(FEATURES)}):\n    return {returned}\n")


SCIP_BASELINES = {f"scip:{name}": Scorer(scip_diver=name) for name in SCIP_DIVERS}
SIMPLE_BASELINES = {"return candsfrac, True": returning("candsfrac, True")}
_PROBES = (returning("candsfrac, True"), returning("-candsfrac, False"))
_PROBED_INSTANCES = 3


@dataclass(frozen=True)
class Performance:
    """One scorer on one split."""

    gaps: tuple[float, ...]
    outcomes: tuple[Outcome, ...]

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
        self._train = set(splits["train"])
        self._optima = optima
        self._pool = pool
        self._store = store
        self._references: dict[Instance, Reference | None] = {}
        self._evaluating: dict[str, asyncio.Task[Evaluation]] = {}

    async def prepare(self, lp: str) -> None:
        """Fix the LP settings, the references and the brief, before any candidate exists."""
        self.lp = await self._fewest_iterations() if lp == "auto" else lp
        train = self.splits["train"]
        await asyncio.gather(*map(self._fix_reference, train))
        roots = await asyncio.gather(*map(self._root, train))
        if not any(root.ranges for root in roots):
            raise InputError(
                "no training instance has anything to dive on: each is settled by presolving or "
                "its root LP, or its root takes longer than task.limits.solver_seconds"
            )
        self.brief = diving_brief(roots)

    @property
    def reference_label(self) -> str:
        known = [
            instance.name in self._optima for split in self.splits.values() for instance in split
        ]
        divers = "the best of SCIP's seven divers on each instance (its LP bound if all fail)"
        if not any(known):
            return divers
        return "the known optimum" if all(known) else f"the optimum where known, else {divers}"

    async def evaluate(self, program: Program) -> tuple[Program, Evaluation]:
        """The program as it was run, which is what the gate re-emits, and how it did."""
        try:
            code = purify(program.code, FUNCTION, len(FEATURES))
        except Misconduct as refusal:
            return program, Evaluation(refusal.status, str(refusal))
        return replace(program, code=code), await self.score(code)

    async def score(self, code: str) -> Evaluation:
        """Dive on the training instances, with no gate. Twins in flight share one evaluation."""
        if not (running := self._evaluating.get(code)):
            running = self._evaluating[code] = asyncio.create_task(self._evaluate(Scorer(code)))
            running.add_done_callback(lambda _: self._evaluating.pop(code))
        return await running

    async def compare(self, scorers: Sequence[Scorer], split: str) -> list[Performance]:
        """All scorers are queued for an instance together, so that it is loaded once."""
        instances = self.splits[split]
        in_flight = asyncio.Semaphore(256)

        async def on_instance(instance: Instance) -> list[Outcome]:
            async with in_flight:
                everyone = [*scorers, *self._needed_for_reference(instance)]
                dives = {s: asyncio.ensure_future(self._dive(s, instance)) for s in set(everyone)}
                await asyncio.gather(self._root(instance), *dives.values())
                await self._fix_reference(instance)
                return [dives[scorer].result() for scorer in scorers]

        table = await asyncio.gather(*map(on_instance, instances))
        return [Performance(self._gaps(instances, row), row) for row in zip(*table, strict=True)]

    async def _evaluate(self, scorer: Scorer) -> Evaluation:
        """Stops at the first instance, in their fixed order, on which the scorer misbehaves."""
        train = self.splits["train"]
        dives = [asyncio.create_task(self._dive(scorer, instance)) for instance in train]
        outcomes = []
        try:
            for dive in dives:
                outcomes.append(outcome := await dive)
                if outcome.misbehaved:
                    return Evaluation(outcome.status, outcome.message)
        finally:
            for dive in dives:
                dive.cancel()
            await asyncio.gather(*dives, return_exceptions=True)
        return Evaluation(VALID, gaps=self._gaps(train, outcomes))

    def _gaps(self, instances: list[Instance], outcomes: Sequence[Outcome]) -> tuple[float, ...]:
        pairs = zip(instances, outcomes, strict=True)
        return tuple(counted_gap(self._references[i], outcome.objective) for i, outcome in pairs)

    def _needed_for_reference(self, instance: Instance) -> list[Scorer]:
        return [] if instance.name in self._optima else list(SCIP_BASELINES.values())

    async def _fix_reference(self, instance: Instance) -> None:
        dives = [self._dive(scorer, instance) for scorer in self._needed_for_reference(instance)]
        root, outcomes = await asyncio.gather(self._root(instance), asyncio.gather(*dives))
        found = [outcome.objective for outcome in outcomes if outcome.objective is not None]
        best_found = (
            max(found, default=root.bound) if root.maximise else min(found, default=root.bound)
        )
        value = self._optima.get(instance.name, best_found)
        self._references[instance] = None if value is None else Reference(value, root.maximise)

    async def _fewest_iterations(self) -> str:
        """Iterations, unlike seconds, give the same choice on every machine."""

        async def cost(lp: str) -> tuple[int, int]:
            sample = self.splits["train"][:_PROBED_INSTANCES]
            outcomes = await asyncio.gather(
                *(self._dive(p, i, lp) for i in sample for p in _PROBES)
            )
            trouble = sum(outcome.status not in (SOLVED, "no_solution") for outcome in outcomes)
            return trouble, sum(outcome.lp_iterations for outcome in outcomes)

        costs = dict(zip(LP_SETTINGS, await asyncio.gather(*map(cost, LP_SETTINGS)), strict=True))
        return min(costs, key=costs.__getitem__)

    async def _root(self, instance: Instance) -> Root:
        target = Target(instance, self.lp)
        if not (root := self._store.root(target)):
            root = await self._pool.root(target, keep=instance in self._train)
            self._store.add_root(target, root)
        return root

    async def _dive(self, scorer: Scorer, instance: Instance, trial_lp: str = "") -> Outcome:
        target = Target(instance, trial_lp or self.lp)
        if not (outcome := self._store.dive(target, scorer)):
            keep = instance in self._train and not trial_lp
            outcome = await self._pool.dive(target, scorer, keep)
            self._store.add_dive(target, scorer, outcome)
        return outcome
