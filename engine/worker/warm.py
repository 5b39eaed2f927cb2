"""One instance, made ready once, that forks for every trial."""

import hashlib
import signal
import socket
from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from engine.worker import forking
from sandbox import frames
from sandbox.errors import Misconduct, SandboxError
from sandbox.frames import Header
from sandbox.jail import Cell, Function, Jail, Limits
from solver_adapters.dive import NotANumber, Scorer
from solver_adapters.reading import read_model
from solver_adapters.survey import Survey

_NOTHING_TO_FIND = {
    "infeasible": "the instance is infeasible",
    "unbounded": "the instance is unbounded",
    "inforunbd": "the instance is infeasible or unbounded",
}


class WarmInstance(ABC):
    def __init__(self, request: Header, text: bytes, jail: Jail, parent: socket.socket) -> None:
        self._request = request
        self._text = text
        self._jail = jail
        self._parent = parent
        self._in_fork = False

    def run(self) -> None:
        forking.limit_cpu(self._request["solver_seconds"])
        self._model = read_model(self._text, self._request["format"])
        self._variables = self._model.getVars()
        self._serve()

    @abstractmethod
    def _serve(self) -> None:
        """Send what is known of the instance, and answer trials. Returns only in a fork."""

    def _serve_settled(self, details: Header) -> None:
        """There was nothing to choose, so every scorer gets the same answer."""
        status = self._model.getStatus()
        self._send({"bound": self._model.getDualbound() if status == "optimal" else None})
        while frames.decode(self._parent.recv):
            if status in _NOTHING_TO_FIND:
                self._send({"status": "no_solution", "message": _NOTHING_TO_FIND[status]})
            else:
                self._report(details)

    def _next_trial(self, prepare: Callable[[Header], None] = lambda _: None) -> Header:
        """Returns in a new fork for each request."""
        while True:
            request, _ = frames.decode(self._parent.recv)
            prepare(request)
            if not (pid := forking.fork()):
                self._in_fork = True
                forking.limit_cpu(self._request["solver_seconds"] + request.get("seconds", 0))
                return request
            self._await(pid)

    def _await(self, pid: int) -> None:
        """The fork answers for itself, unless it dies."""
        code = forking.exit_code(pid)
        if code == -signal.SIGPROF:
            self._send({"status": "solver_timeout", "message": "SCIP took too long"})
        elif code in (-signal.SIGKILL, -signal.SIGTERM):
            self._send({"broken": "a trial was killed from outside; is memory short?"})
        elif code:
            self._send({"status": "solver_error", "message": f"SCIP failed (exit code {code})"})

    def _cell(self, request: Header) -> Cell:
        function = Function(*(request[key] for key in ("source", "function", "row", "width")))
        limits = Limits(request["scorer_seconds"], request["scorer_memory_mb"])
        return Cell(self._jail, function, limits)

    @contextmanager
    def _faults_end_the_fork(self) -> Iterator[None]:
        try:
            yield
            return
        except Misconduct as failure:
            answer = {"status": failure.status, "message": str(failure)}
        except NotANumber as failure:
            answer = {"status": "nan", "message": str(failure)}
        except SandboxError as error:
            answer = {"broken": str(error)}
        forking.run_and_exit(lambda: self._send(answer))

    def _report(self, details: Header) -> None:
        """Send the best solution's values. What they are worth is for the host to work out."""
        if self._model.getNSols():
            values = array("d", map(self._model.getBestSol().__getitem__, self._variables))
            self._send({"status": "found", **details}, values.tobytes())
        else:
            message = "the dive found no solution; the instance may be infeasible, or only hard"
            self._send({"status": "no_solution", "message": message, **details})

    def _send(self, header: Header, body: bytes = b"") -> None:
        forking.limit_cpu(0)  # The work is done, and a late signal would be answered twice.
        self._parent.sendall(frames.encode(header, body))


def watched(
    call: Callable[[bytes], bytes], request: Header
) -> tuple[Scorer, tuple[str, ...], Survey]:
    """The scorer, the features to compute for it, and what a survey of it will have seen."""

    def scorer(rows: Any) -> Any:
        return np.frombuffer(call(rows.tobytes())).reshape(-1, len(rows))

    features, surveyed = tuple(request["features"]), request["survey"]
    survey = Survey(scorer, features)
    return survey if surveyed else scorer, tuple(dict.fromkeys([*features, *surveyed])), survey


def digest_of(choices: object) -> str:
    return hashlib.sha256(repr(choices).encode()).hexdigest()[:16]
