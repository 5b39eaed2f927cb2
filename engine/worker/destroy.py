"""An instance at a greedy solution. A trial is a large neighbourhood search from there."""

import base64
import gc
import time
from functools import partial
from math import inf

from numpy.random import default_rng
from safetensors.numpy import load

from engine.worker.warm import WarmInstance, watched
from lns_model.graph import Milp, build_graph
from lns_model.policy import Policy
from sandbox import frames
from sandbox.frames import Header
from solver_adapters.lns.destroy import UNTRAINED, Destroy, Scored, Scores, Workbench
from solver_adapters.lns.greedy import descend
from solver_adapters.lns.incumbent import Incumbent
from solver_adapters.lns.ranked import ranked_scores
from solver_adapters.lns.reduction import whole
from solver_adapters.lns.rehearsal import rehearse
from solver_adapters.lns.repair import Repairer
from solver_adapters.lns.search import Search
from solver_adapters.lns.start import NoStart, first_solution
from solver_adapters.problem import Problem, Solution
from solver_adapters.survey import Survey


class Warm(WarmInstance):
    def _serve(self) -> None:
        problem = Problem.from_model(self._model)
        self._model.freeProb()
        self._trace: list[tuple[float, float]] = []
        self._began = time.monotonic()
        try:
            incumbent = Incumbent(problem, first_solution(problem, inf), self._note)
        except NoStart as reason:
            self._send({})
            while frames.decode(self._parent.recv):
                self._send({"status": "no_solution", "message": f"no first solution: {reason}"})
        incumbent.offer(descend(problem, incumbent.x, inf))
        self._policy = self._policy_scores(problem)
        self._send({"fractional": len(incumbent.integers) > 0})
        request = self._next_trial()
        gc.freeze()
        gc.enable()
        with self._faults_end_the_fork():
            facts = self._search(incumbent, request)
        self._send({"status": "found", "trial": facts}, incumbent.best.values.tobytes())

    def _note(self, solution: Solution) -> None:
        self._trace.append((time.monotonic() - self._began, solution.objective))

    def _policy_scores(self, problem: Problem) -> Scores | None:
        if not (encoded := self._request["policy"]):
            return None
        policy = Policy(load(base64.b64decode(encoded)), {})
        return partial(policy.log_scores, build_graph(Milp.like(whole(problem))))

    def _search(self, incumbent: Incumbent, request: Header) -> Header:
        """For `seconds` as `engine lns solve` does, or else for a fixed amount of work."""
        if not len(incumbent.integers):
            return {"measure": incumbent.best.objective, "trace": [(0.0, incumbent.best.objective)]}
        seconds = request["seconds"]
        self._survey: Survey | None = None
        with Repairer(bounded=not seconds) as repairer:
            bench = Workbench(incumbent, repairer, default_rng(0))
            self._began, self._trace = time.monotonic(), [(0.0, incumbent.best.objective)]
            destroy = self._method(bench, request)
            if seconds:
                Search(bench, [lambda _: destroy]).run(self._began + seconds)
                return {"trace": self._trace}
            result = rehearse(bench, destroy, self._request["work"])
        facts = {"measure": result.mean_objective, "steps": result.steps, "path": result.path}
        return facts | {"ranges": self._survey.ranges() if self._survey else {}}

    def _method(self, bench: Workbench, request: Header) -> Destroy:
        def in_new_cell(rows: bytes) -> bytes:
            with self._cell(request) as cell:
                return cell(rows)

        if name := request.get("built_in"):
            if name in UNTRAINED:
                return UNTRAINED[name](bench)
            scores = self._policy
        else:
            ranker, features, self._survey = watched(in_new_cell, request)
            scores = ranked_scores(bench.incumbent.problem, ranker, features, self._policy)
        assert scores
        return Scored(bench, scores) if request["seconds"] else Scored(bench, scores, rest=0)
