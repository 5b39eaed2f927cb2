"""One instance, paused at its root LP, that forks for every dive."""

import hashlib
import signal
import socket
from array import array
from functools import partial
from typing import Any

import numpy as np

from engine.worker import forking
from sandbox import frames
from sandbox.errors import Misconduct, SandboxError
from sandbox.frames import Header
from sandbox.jail import Cell, Function, Jail, Limits
from solver_adapters.dive import Diver, Floats, NotANumber, Table, row_format
from solver_adapters.reading import read_model
from solver_adapters.root import enable_scip_diver, solve_root
from solver_adapters.survey import Survey

_NOTHING_TO_FIND = {
    "infeasible": "the instance is infeasible",
    "unbounded": "the instance is unbounded",
    "inforunbd": "the instance is infeasible or unbounded",
}


class WarmInstance:
    def __init__(self, request: Header, text: bytes, jail: Jail, parent: socket.socket) -> None:
        self._request = request
        self._text = text
        self._jail = jail
        self._parent = parent
        self._in_fork = False

    def run(self) -> None:
        forking.limit_cpu(self._request["solver_seconds"])
        self._model = model = read_model(self._text, self._request["format"])
        self._variables = model.getVars()
        solve_root(model, self._request["lp"], self._serve_dives)
        if self._in_fork:  # Back from one of SCIP's own divers.
            self._report({})
        else:
            self._serve_settled()

    def _serve_settled(self) -> None:
        """There was nothing to dive on, so every scorer gets the same answer."""
        status = self._model.getStatus()
        bound = self._model.getDualbound() if status == "optimal" else None
        self._send({"bound": bound})
        while frames.decode(self._parent.recv):
            if status in _NOTHING_TO_FIND:
                self._send({"status": "no_solution", "message": _NOTHING_TO_FIND[status]})
            else:
                self._report({"message": "there was nothing to dive on; the scorer was not asked"})

    def _serve_dives(self, heuristic: Any) -> None:
        """Returns only in a fork that is to run a diver of SCIP's."""
        diver = Diver(self._model, heuristic)
        self._send({"bound": self._model.getDualbound(), "fractional": True})
        while True:
            request, _ = frames.decode(self._parent.recv)
            # Once here, and not again in every fork. It only reads, so no dive is changed.
            diver.prepare((*request.get("features", ()), *request.get("survey", ())))
            if pid := forking.fork():
                self._await(pid)
                continue
            self._in_fork = True
            forking.limit_cpu(self._request["solver_seconds"])
            if "scip_diver" in request:
                enable_scip_diver(self._model, request["scip_diver"])
                return
            forking.run_and_exit(partial(self._dive, diver, request))

    def _await(self, pid: int) -> None:
        """The fork answers for itself, unless it dies."""
        code = forking.exit_code(pid)
        if code == -signal.SIGPROF:
            self._send({"status": "solver_timeout", "message": "the dive's LPs took too long"})
        elif code in (-signal.SIGKILL, -signal.SIGTERM):
            self._send({"broken": "a dive was killed from outside; is memory short?"})
        elif code:
            self._send({"status": "solver_error", "message": f"SCIP failed (exit code {code})"})

    def _dive(self, diver: Diver, request: Header) -> None:
        features, surveyed = tuple(request["features"]), request["survey"]
        function = Function(request["source"], request["function"], row_format(features), width=2)
        limits = Limits(request["scorer_seconds"], request["scorer_memory_mb"])
        try:
            with Cell(self._jail, function, limits) as cell:

                def scorer(rows: Table) -> Floats:
                    return np.frombuffer(cell(rows.tobytes())).reshape(2, -1)

                survey = Survey(scorer, features)
                computed = tuple(dict.fromkeys([*features, *surveyed]))
                caps = request["max_depth"], request["max_lp_iterations"]
                path = diver.dive(survey if surveyed else scorer, *caps, computed)
        except Misconduct as failure:
            self._send({"status": failure.status, "message": str(failure)})
        except NotANumber as failure:
            self._send({"status": "nan", "message": str(failure)})
        except SandboxError as error:
            self._send({"broken": str(error)})
        else:
            facts = {
                "path": hashlib.sha256(repr(path.steps).encode()).hexdigest()[:16],
                "lp_iterations": path.lp_iterations,
                "steps": len(path.steps),
                "steps_up": sum(up for _, up in path.steps),
                "ranges": survey.ranges(),
            }
            self._report({"dive": facts})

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
