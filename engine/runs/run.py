"""A run from start to end: instances, sandbox, search, verdict, files."""

import asyncio
from contextlib import aclosing
from functools import partial
from pathlib import Path
from typing import Any

from agents.providers.base import ProviderError
from engine.candidate import Candidate
from engine.errors import EngineError
from engine.graph.loop import Loop
from engine.graph.spec import Graph
from engine.progress import Progress
from engine.runs.folder import INSTANCES
from engine.runs.identity import require_same_run
from engine.runs.meter import Meter
from engine.runs.outputs import write_outputs
from engine.runs.status import Status
from engine.runs.store import FORMAT, Store
from engine.runs.tally import Tally
from engine.runs.verdict import Verdict
from engine.scoring.diving import DivingTask
from engine.scoring.instances import read_optima, require_distinct_names, split_families
from engine.scoring.pool import Pool


def run_graph(graph: Graph, folder: Path, progress: Progress) -> dict[str, Any]:
    """Run or resume, and return the summary. Set-up stays outside the event loop, for Ctrl-C."""
    settings, task = graph.settings, graph.settings.task
    optima = read_optima(Path(task.optima)) if task.optima else {}
    with Store(folder) as store:
        progress.note(f"{'Resuming' if store.has_begun() else 'Starting'} the run in {folder}")
        progress.status("Reading the instances")
        splits = split_families(task.sources, settings.seed, folder / INSTANCES, progress.note)
        counts = (f"{len(split)} {name}" for name, split in splits.items() if split)
        progress.note(f"Instances: {', '.join(counts)}")
        if task.optima:
            instances = [instance for split in splits.values() for instance in split]
            require_distinct_names(
                [i.path for i in instances], "an optimum cannot be matched to one of them"
            )
            known = sum(instance.name in optima for instance in instances)
            progress.note(f"Optima: known for {known} of {len(instances)} instances")
        require_same_run(store, graph, splits, optima)
        with Pool(settings.sandbox, settings.workers, task.limits, progress.note) as pool:
            sitting = _Sitting(graph, DivingTask(splits, optima, pool, store), store, progress)
            summary = asyncio.run(sitting.run()) | {"sandbox": pool.backend, "folder": str(folder)}
        write_outputs(folder, summary)
    return summary


class _Sitting:
    def __init__(self, graph: Graph, task: DivingTask, store: Store, progress: Progress) -> None:
        self._graph = graph
        self._task = task
        self._progress = progress
        self._tally = Tally()
        self._meter = Meter(graph.provider, graph.settings.budget, store, progress.note)
        self._store = store

    async def run(self) -> dict[str, Any]:
        async with aclosing(self._graph.provider):
            self._progress.status("Solving the root LPs, and fixing the references")
            await self._task.prepare(self._graph.settings.task)
            population = await self._search()
        if not self._tally.finalists:
            raise EngineError(self._why_nothing())
        verdict = Verdict(self._task, self._graph.settings.task, self._progress.status)
        return await verdict.on(self._tally, population) | self._facts()

    async def _search(self) -> list[Candidate]:
        """Returns the last population."""
        graph, tally = self._graph, self._tally
        self._progress.note(f"Programs are written by {graph.provider.label}")
        if graph.provider.instructions:
            self._progress.note(graph.provider.instructions)
        self._progress.status("Searching")
        status = Status(tally, self._meter, graph.settings.budget)

        def on_candidate(candidate: Candidate, new: bool) -> None:
            tally.add(candidate)
            if new:
                status.made += 1
                self._progress.status(status.line(loop.seconds), topic=tally.generation)

        announce = partial(self._progress.status, topic="step")
        loop = Loop(graph, self._task, self._meter, self._store, on_candidate, announce)
        try:
            final = await loop.run()
        except ProviderError as error:
            raise EngineError(f"{error}. The same command resumes the run.") from error
        if final["cut_short"]:
            self._progress.note(f"The budget has ended the search after {tally.count} candidates")
        return loop.members(final["population"])

    def _why_nothing(self) -> str:
        tally = self._tally
        if not tally.first_failure:
            return (
                "the budget allows no candidate. Raise it or, if it is in tokens or dollars, "
                "lower llm.max_tokens: a call is made only if its longest reply can be paid for"
            )
        causes = ", ".join(f"{count} {status}" for status, count in tally.failures.most_common())
        first = tally.first_failure.evaluation
        return f"no candidate is valid ({causes}). The first: {first.status}: {first.message}"

    def _facts(self) -> dict[str, Any]:
        task, tally, meter = self._task, self._tally, self._meter
        return {
            "format": FORMAT,
            "candidates": tally.count,
            "generations": tally.generation,
            "failures": dict(sorted(tally.failures.items())),
            "dropped": dict(sorted(tally.dropped.items())),
            "improvements": [
                {"generation": generation, "fitness": fitness}
                for generation, fitness in tally.improvements().items()
            ],
            "cost": {
                "calls": meter.calls,
                "input_tokens": meter.spent.input,
                "output_tokens": meter.spent.output,
                "usd": meter.usd,
            },
            "provider": self._graph.provider.label,
            "graph": self._graph.recipe,
            "seed": self._graph.settings.seed,
            "lp": task.lp,
            "reference": task.reference_label,
            "instances": {name: [i.name for i in split] for name, split in task.splits.items()},
        }
