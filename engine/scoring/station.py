"""One worker as the host sees it. Nothing that it reports counts until it is verified here."""

import time
from dataclasses import dataclass

import numpy as np

from engine.scoring.backends import start_worker
from engine.scoring.jobs import SOLVED, Outcome, Root, Scorer, Target, best_of
from engine.scoring.signature import members_of
from engine.settings import DiveLimits
from sandbox.backend import Backend, Worker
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
    """The answer to every dive, if the root LP could not be solved."""
    megabytes: float
    load_seconds: float
    dive_seconds: float = 0.0
    keep: bool = False


class Station:
    def __init__(self, backend: Backend, limits: DiveLimits, worker: Worker | None) -> None:
        self._backend = backend
        self._limits = limits.model_dump()
        self._worker = worker

    def load(self, target: Target) -> Warm:
        began = time.perf_counter()
        text, file_format = target.instance.read(), target.instance.file_format
        problem = Problem.from_model(read_model(text, file_format))
        reply, _ = self._ask("load", target, {"format": file_format, "lp": target.lp}, text)
        return Warm(
            problem,
            Root(problem.maximise, reply.get("bound"), reply.get("fractional", False)),
            Outcome(reply["status"], message=reply["message"]) if "status" in reply else None,
            reply.get("megabytes", 0) + problem.megabytes,
            time.perf_counter() - began,
        )

    def dive(self, target: Target, warm: Warm, scorer: Scorer) -> Outcome:
        if warm.failure:
            return warm.failure
        try:
            members = {} if scorer.source is None else members_of(scorer.source)
        except Misconduct as refusal:
            return Outcome(refusal.status, message=str(refusal))
        requests: list[Header] = [{"scip_diver": name} for name in scorer.scip_divers]
        requests += (
            {"source": scorer.source, "function": name, "features": names, "survey": scorer.survey}
            for name, names in members.items()
        )
        outcome = best_of([self._dive(target, warm, r) for r in requests], warm.root.maximise)
        warm.dive_seconds = outcome.seconds
        return outcome

    def _dive(self, target: Target, warm: Warm, request: Header) -> Outcome:
        began = time.perf_counter()
        reply, body = self._ask("dive", target, request)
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
            **reply.get("dive", {}),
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
