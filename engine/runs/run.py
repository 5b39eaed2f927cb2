"""A run from start to end: task, sandbox, search, verdict, files."""

import asyncio
from contextlib import AsyncExitStack, aclosing
from functools import partial
from pathlib import Path

from agents.providers.base import ProviderError
from engine.candidate import Candidate
from engine.errors import EngineError
from engine.graph.loop import Loop
from engine.graph.model import Graph
from engine.graph.nursery import Nursery
from engine.progress import Progress
from engine.runs.identity import require_same_run
from engine.runs.meter import Meter
from engine.runs.outputs import write_outputs
from engine.runs.status import Status
from engine.runs.store import FORMAT, Store
from engine.runs.tally import Tally
from engine.tasks.base import Findings, Site, Summary, Task


def run_graph(graph: Graph, folder: Path, progress: Progress) -> tuple[Summary, Findings]:
    """Run or resume. Set-up stays outside the event loop, for Ctrl-C."""
    settings = graph.settings
    with Store(folder) as store:
        progress.note(f"{'Resuming' if store.has_begun() else 'Starting'} the run in {folder}")
        site = Site(folder, store, settings.seed, settings.workers, settings.sandbox, progress)
        task = graph.task(settings.task, site)
        require_same_run(store, graph, task)
        with task.sandboxed() as backend:
            summary = asyncio.run(_Sitting(graph, task, store, progress).run())
        summary |= {"sandbox": backend, "folder": str(folder)}
        write_outputs(folder, summary, findings := task.findings(summary))
    return summary, findings


class _Sitting:
    def __init__(self, graph: Graph, task: Task, store: Store, progress: Progress) -> None:
        self._graph = graph
        self._task = task
        self._progress = progress
        self._tally = Tally()
        self._meter = Meter(graph.providers, graph.settings.budget, store, progress.note)
        self._providers = [account.provider for account in self._meter.accounts]
        self._authors = "; ".join(dict.fromkeys(p.label for p in self._providers)) or "no model"
        self._store = store

    async def run(self) -> Summary:
        async with AsyncExitStack() as held:
            for provider in self._providers:
                await held.enter_async_context(aclosing(provider))
            await self._task.prepare()
            population = await self._search()
        if not self._tally.finalists:
            raise EngineError(self._why_nothing())
        return await self._task.verdict(self._tally, population) | self._facts()

    async def _search(self) -> list[Candidate]:
        """Returns the last population."""
        graph, tally = self._graph, self._tally
        self._progress.note(f"Programs are written by {self._authors}")
        for instructions in filter(None, (provider.instructions for provider in self._providers)):
            self._progress.note(instructions)
        self._progress.status("Searching")
        status = Status(tally, self._meter, graph.settings.budget)

        def on_candidate(candidate: Candidate, new: bool) -> None:
            tally.add(candidate)
            if new:
                status.made += 1
                self._progress.status(status.line(nursery.seconds), topic=tally.generation)

        announce = partial(self._progress.status, topic="step")
        nursery = Nursery(graph, self._task, self._meter, self._store, on_candidate, announce)
        try:
            population, cut_short = await Loop(graph, nursery).run()
        except ProviderError as error:
            raise EngineError(f"{error}. The same command resumes the run.") from error
        if cut_short:
            self._progress.note(f"The budget has ended the search after {tally.count} candidates")
        return population

    def _why_nothing(self) -> str:
        tally = self._tally
        if tally.dropped and not tally.first_failure:
            return f"every candidate was dropped as {' or '.join(tally.dropped)}"
        if not tally.first_failure:
            return (
                "the budget allows no candidate. Raise it or, if it is in tokens or dollars, "
                "lower llm.max_tokens: a call is made only if its longest reply can be paid for"
            )
        causes = ", ".join(f"{count} {status}" for status, count in tally.failures.most_common())
        first = tally.first_failure.evaluation
        return f"no candidate is valid ({causes}). The first: {first.status}: {first.message}"

    def _facts(self) -> Summary:
        tally, meter = self._tally, self._meter
        return {
            "format": FORMAT,
            "task": self._graph.settings.task.kind,
            "candidates": tally.count,
            "generations": tally.generation,
            "failures": dict(sorted(tally.failures.items())),
            "dropped": dict(sorted(tally.dropped.items())),
            "improvements": [
                {"generation": generation, "fitness": fitness}
                for generation, fitness in tally.improvements().items()
            ],
            "cost": {
                "calls": sum(account.calls for account in meter.accounts),
                "input_tokens": meter.spent.input,
                "output_tokens": meter.spent.output,
                "usd": meter.usd,
            },
            "provider": self._authors,
            "graph": self._graph.recipe,
            "seed": self._graph.settings.seed,
        }
