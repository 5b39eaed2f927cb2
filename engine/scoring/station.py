"""One worker as the host sees it. Nothing that it reports counts until it is verified here."""

import time
from dataclasses import dataclass, field

import numpy as np

from engine.scoring.backends import Backend, start_worker
from engine.scoring.jobs import SOLVED, Outcome, Root, Scorer, Target, best_of
from engine.scoring.signature import BRANCHING, DIVING, Signature
from engine.settings import ScorerLimits
from sandbox.backend import Worker
from sandbox.errors import Misconduct
from sandbox.frames import Header
from solver_adapters.problem import Infeasible, Problem
from solver_adapters.reading import read_model


@dataclass
class Warm:
    """An instance that a worker holds."""

    problem: Problem
    root: Root
    failure: Outcome | None
    """The answer to every trial, if the root LP could not be solved."""
    megabytes: float
    load_seconds: float
    trial_seconds: float = 0.0
    keep: bool = False


@dataclass(frozen=True)
class Setup:
    """What a task needs of its workers."""

    signature: Signature = DIVING
    details: Header = field(default_factory=dict)
    """For loading an instance."""
    packages: tuple[str, ...] = ()

    def requests(self, scorer: Scorer) -> list[Header] | Outcome:
        """One for each member, or why the scorer is refused.

        For the main thread alone: on Python 3.11, two threads in `ast.parse` can break each other.
        """
        try:
            members = {} if scorer.source is None else self.signature.members(scorer.source)
        except Misconduct as refusal:
            return Outcome(refusal.status, message=str(refusal))
        requests: list[Header] = [{"built_in": name} for name in scorer.built_in]
        requests += (
            {"source": scorer.source, "function": name, "features": names, "survey": scorer.survey}
            | {"row": self.signature.row(names), "width": self.signature.width}
            for name, names in members.items()
        )
        return [r | {"seconds": scorer.seconds, "most_work": scorer.most_work} for r in requests]


class Station:
    def __init__(
        self,
        backend: Backend,
        limits: ScorerLimits,
        worker: Worker | None,
        setup: Setup | None = None,
    ) -> None:
        self._setup = setup or Setup()
        self._backend = backend
        self._limits = limits.model_dump()
        self._worker = worker

    def load(self, target: Target) -> Warm:
        began = time.perf_counter()
        text, file_format = target.instance.read(), target.instance.file_format
        problem = Problem.from_model(read_model(text, file_format))
        signature = self._setup.signature
        details = {"task": signature.kind, "format": file_format, "lp": target.lp}
        reply, _ = self._ask("load", target, details | self._setup.details, text)
        maximise = problem.maximise and signature is not BRANCHING  # There, less work is better.
        return Warm(
            problem,
            Root(maximise, reply.get("bound"), reply.get("fractional", False)),
            Outcome(reply["status"], message=reply["message"]) if "status" in reply else None,
            reply.get("megabytes", 0) + problem.megabytes,
            time.perf_counter() - began,
        )

    def trial(self, target: Target, warm: Warm, requests: list[Header] | Outcome) -> Outcome:
        """`requests` are from `Setup.requests`."""
        if warm.failure:
            return warm.failure
        if isinstance(requests, Outcome):
            return requests
        outcome = best_of([self._trial(target, warm, r) for r in requests], warm.root.maximise)
        warm.trial_seconds = outcome.seconds
        return outcome

    def _trial(self, target: Target, warm: Warm, request: Header) -> Outcome:
        began = time.perf_counter()
        reply, body = self._ask("trial", target, request)
        status, message, solution = reply["status"], reply.get("message", ""), None
        if status == "found":
            try:
                status, solution = SOLVED, warm.problem.verify(np.frombuffer(body))
            except Infeasible as error:
                status, message = "rejected", f"SCIP's solution fails the check: {error}"
        return Outcome(
            status,
            solution.objective if solution else None,
            message,
            time.perf_counter() - began,
            solution=solution,
            **reply.get("trial", {}),
        )

    def drop(self, target: Target, warm: Warm) -> None:
        if not warm.failure:
            self._ask("drop", target, {})

    def interrupt(self) -> None:
        """From another thread: make the request under way fail now."""
        if worker := self._worker:
            worker.kill()

    def reset(self) -> None:
        """End the worker. The next request starts another."""
        worker, self._worker = self._worker, None
        if worker:
            worker.close()

    def _ask(
        self, action: str, target: Target, details: Header, body: bytes = b""
    ) -> tuple[Header, bytes]:
        self._worker = self._worker or start_worker(self._backend)
        key = f"{target.instance.digest}/{target.lp}"
        return self._worker.request(
            {"do": action, "instance": key, **self._limits, **details}, body
        )
