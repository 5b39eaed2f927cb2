"""One worker as the host sees it. Nothing that it reports counts until it is verified here."""

import time
from dataclasses import dataclass

import numpy as np

from engine.scoring.backends import start_worker
from engine.scoring.jobs import FUNCTION, SOLVED, Outcome, Root, Scorer, Target
from engine.settings import DiveLimits
from sandbox.backend import Backend, Worker
from sandbox.errors import Misconduct
from sandbox.frames import Header
from sandbox.gate import require_small
from solver_adapters.dive import FEATURES, ROW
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
        reply, body = self._ask("load", target, {"format": file_format, "lp": target.lp}, text)
        rows = np.frombuffer(body, ROW)
        columns = {name: rows[name].astype(float) for name in FEATURES} if len(rows) else {}
        ranges = {
            n: [float(x) for x in (c.min(), c.max(), abs(c).mean())] for n, c in columns.items()
        }
        return Warm(
            problem,
            Root(problem.maximise, reply.get("bound"), ranges),
            Outcome(reply["status"], message=reply["message"]) if "status" in reply else None,
            reply.get("megabytes", 0) + problem.megabytes,
            time.perf_counter() - began,
        )

    def dive(self, target: Target, warm: Warm, scorer: Scorer) -> Outcome:
        if warm.failure:
            return warm.failure
        began = time.perf_counter()
        try:
            require_small(scorer.source or "")
        except Misconduct as refusal:
            return Outcome(refusal.status, message=str(refusal))
        request = {"source": scorer.source, "function": FUNCTION, "scip_diver": scorer.scip_diver}
        reply, body = self._ask("dive", target, request)
        status, message, solution = reply["status"], reply.get("message", ""), None
        if status == "found":
            try:
                status, solution = SOLVED, warm.problem.verify(np.frombuffer(body))
            except Infeasible as error:
                status, message = "rejected", f"SCIP's solution fails the check: {error}"
        warm.dive_seconds = time.perf_counter() - began
        return Outcome(
            status,
            solution.objective if solution else None,
            message,
            warm.dive_seconds,
            reply.get("lp_iterations", 0),
            reply.get("path", ""),
            solution,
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
