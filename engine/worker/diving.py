"""An instance paused at its root LP. A trial is one dive."""

from functools import partial
from typing import Any

from engine.worker import forking
from engine.worker.warm import WarmInstance, digest_of, watched
from sandbox.frames import Header
from solver_adapters.dive import Diver
from solver_adapters.root import enable_scip_diver, solve_root


class Warm(WarmInstance):
    def _serve(self) -> None:
        solve_root(self._model, self._request["lp"], self._serve_dives)
        if self._in_fork:  # Back from one of SCIP's own divers.
            self._report({})
        else:
            self._serve_settled(
                {"message": "there was nothing to dive on; the scorer was not asked"}
            )

    def _serve_dives(self, heuristic: Any) -> None:
        """Returns only in a fork that is to run a diver of SCIP's."""
        diver = Diver(self._model, heuristic)
        self._send({"bound": self._model.getDualbound(), "fractional": True})

        def prepare(request: Header) -> None:
            # Once here, and not again in every fork. It only reads, so no dive is changed.
            diver.prepare((*request.get("features", ()), *request.get("survey", ())))

        request = self._next_trial(prepare)
        if "built_in" not in request:
            forking.run_and_exit(partial(self._dive, diver, request))
        enable_scip_diver(self._model, request["built_in"])

    def _dive(self, diver: Diver, request: Header) -> None:
        with self._faults_end_the_fork(), self._cell(request) as cell:
            scorer, features, survey = watched(cell, request)
            path = diver.dive(scorer, request["max_depth"], request["max_lp_iterations"], features)
        facts = {
            "path": digest_of(path.steps),
            "lp_iterations": path.lp_iterations,
            "steps": len(path.steps),
            "steps_up": sum(up for _, up in path.steps),
            "ranges": survey.ranges(),
        }
        self._report({"trial": facts})
