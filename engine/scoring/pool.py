"""Send each trial to a worker that holds its instance warm, and keep every worker busy.

Where a trial runs changes only how soon it ends, so the choices here are free to use the clock.
"""

import asyncio
import itertools
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from typing import Any, Self

from engine.errors import EngineError
from engine.scoring.backends import open_backend
from engine.scoring.jobs import Outcome, Root, Scorer, Target
from engine.scoring.station import Setup, Station, Warm
from engine.settings import SandboxSettings, ScorerLimits
from sandbox.errors import SandboxError
from sandbox.frames import Header

ATTEMPTS = 3
MOST_WARM_PER_WORKER = 200
"""Each takes a process and a descriptor, however small it is."""


@dataclass
class _Job:
    order: int
    target: Target
    requests: list[Header] | Outcome | None
    keep: bool
    with_solution: bool
    result: "Future[Any]" = field(default_factory=Future)


@dataclass(eq=False)
class _Slot:
    station: Station
    warm: dict[Target, Warm] = field(default_factory=dict)
    """In order of last use."""
    current: Target | None = None

    def holds(self, target: Target) -> bool:
        return target in self.warm or target == self.current


class Pool:
    """A context manager. `keep` asks for an instance to stay warm; others are streamed."""

    def __init__(
        self,
        settings: SandboxSettings,
        workers: int,
        limits: ScorerLimits,
        note: Callable[[str], None],
        setup: Setup | None = None,
    ) -> None:
        self._setup = setup = setup or Setup()
        backend, first = open_backend(settings, note, setup.packages)
        self.backend = backend.name
        self._note = note
        self._share_mb = settings.cache_mb / workers
        self._slots = [
            _Slot(Station(backend, limits, None if i else first, setup)) for i in range(workers)
        ]
        self._queues: dict[Target, deque[_Job]] = {}
        self._order = itertools.count()
        self._changed = threading.Condition()
        self._closed = False
        self._threads = [
            threading.Thread(target=self._work, args=[s], daemon=True) for s in self._slots
        ]
        for thread in self._threads:
            thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for slot in self._slots:
            slot.station.interrupt()
        for slot, thread in zip(self._slots, self._threads, strict=True):
            while thread.is_alive():  # It may have been starting a worker just then.
                thread.join(0.05)
                slot.station.interrupt()

    def root(self, target: Target, keep: bool = False) -> "asyncio.Future[Root]":
        return self._submit(target, None, keep, with_solution=False)

    def trial(
        self, target: Target, scorer: Scorer, keep: bool = False, with_solution: bool = False
    ) -> "asyncio.Future[Outcome]":
        return self._submit(target, scorer, keep, with_solution)

    def _submit(
        self, target: Target, scorer: Scorer | None, keep: bool, with_solution: bool
    ) -> "asyncio.Future[Any]":
        requests = self._setup.requests(scorer) if scorer else None
        job = _Job(next(self._order), target, requests, keep, with_solution)
        with self._changed:
            self._queues.setdefault(target, deque()).append(job)
            self._changed.notify_all()
        return asyncio.wrap_future(job.result)

    def _work(self, slot: _Slot) -> None:
        try:
            while job := self._next_job(slot):
                try:
                    job.result.set_result(self._attempt(slot, job))
                except Exception as error:  # Whoever waits for the job decides what it means.
                    job.result.set_exception(error)
        finally:
            slot.station.reset()

    def _next_job(self, slot: _Slot) -> _Job | None:
        with self._changed:
            slot.current = None
            self._changed.notify_all()  # What this slot has just timed may be worth sharing.
            while not self._closed:
                if target := self._choose(slot):
                    job = self._queues[target].popleft()
                    if not self._queues[target]:
                        del self._queues[target]
                    if job.result.set_running_or_notify_cancel():
                        slot.current = target
                        return job
                else:
                    self._changed.wait()
        return None

    def _choose(self, slot: _Slot) -> Target | None:
        """The oldest job on a warm instance; else an instance nobody has; else help out."""
        if ready := [target for target in slot.warm if target in self._queues]:
            return min(ready, key=lambda target: self._queues[target][0].order)
        for target in self._queues:
            if not any(other.holds(target) for other in self._slots):
                return target
        return self._worth_sharing(slot)

    def _worth_sharing(self, slot: _Slot) -> Target | None:
        """Another slot's instance, if loading a second copy would pay before its queue is empty."""
        room = self._share_mb - sum(warm.megabytes for warm in slot.warm.values() if warm.keep)
        best, best_gain = None, 0.0
        for other in self._slots:
            backlog = {
                target: len(self._queues[target]) * warm.trial_seconds / self._holders(target)
                for target, warm in other.warm.items()
                if target in self._queues
            }
            for target, seconds in backlog.items():
                warm = other.warm[target]
                gain = min(seconds, sum(backlog.values()) / 2 - warm.load_seconds)
                if gain > best_gain and (warm.megabytes <= room or not slot.warm):
                    best, best_gain = target, gain
        return best

    def _holders(self, target: Target) -> int:
        return sum(slot.holds(target) for slot in self._slots)

    def _attempt(self, slot: _Slot, job: _Job) -> Root | Outcome:
        """A worker that dies is replaced, and the job is done again."""
        path = job.target.instance.path
        attempts = 0
        while True:
            attempts += 1
            try:
                return self._run(slot, job)
            except SandboxError as error:
                with self._changed:
                    slot.warm.clear()
                slot.station.reset()
                if self._closed or attempts == ATTEMPTS:
                    raise EngineError(f"the sandbox keeps failing on {path}: {error}") from error
                self._note(f"Replacing a worker: {error}")

    def _run(self, slot: _Slot, job: _Job) -> Root | Outcome:
        if job.target not in slot.warm:
            self._evict(slot)
        warm = slot.warm.get(job.target) or slot.station.load(job.target)
        with self._changed:
            warm.keep |= job.keep
            slot.warm.pop(job.target, None)
            slot.warm[job.target] = warm
        if job.requests is None:
            return warm.root
        outcome = slot.station.trial(job.target, warm, job.requests)
        return outcome if job.with_solution else replace(outcome, solution=None)

    def _evict(self, slot: _Slot) -> None:
        """Before a load: drop what was streamed, and make room for one more of the usual size."""
        while slot.warm:
            with self._changed:
                sizes = [warm.megabytes for warm in slot.warm.values()]
                full = sum(sizes) * (1 + 1 / len(sizes)) > self._share_mb
                # Candidates sweep over the instances in turn, so the one used last is needed last.
                target = min(
                    reversed(slot.warm), key=lambda t: (slot.warm[t].keep, self._holders(t) == 1)
                )
                if slot.warm[target].keep and not full and len(sizes) < MOST_WARM_PER_WORKER:
                    return
                warm = slot.warm.pop(target)
            slot.station.drop(target, warm)
