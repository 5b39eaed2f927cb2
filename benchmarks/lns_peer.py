"""One other solver on one .mps file, with one thread. It prints each new objective at once.

    python benchmarks/lns_peer.py PEER FILE SECONDS

`lns_search.py` runs this and notes when each line arrives. Each peer imports only what it needs.
"""

import re
import sys

IMPROVEMENT = re.compile(
    r"^(?:better|c \[ *(?P<stamp>[.\d]+)\] obj\*:|#\d+ +\S+s +best:) *(?P<objective>[-+.\de]+)"
)
"""Our line, Local-MIP's or CP-SAT's."""


def better(objective):
    if objective is not None:
        print("\nbetter", objective, flush=True)


def watch(model, objective):
    from pyscipopt import SCIP_EVENTTYPE

    events = [SCIP_EVENTTYPE.BESTSOLFOUND]
    model.attachEventHandlerCallback(lambda *_: better(objective(model.getBestSol())), events)


def scip(path, seconds, aggressive=False):
    from pyscipopt import SCIP_PARAMSETTING, Model

    model = Model()
    model.hideOutput()
    model.readProblem(path)
    if aggressive:
        model.setHeuristics(SCIP_PARAMSETTING.AGGRESSIVE)
    model.setParam("limits/time", seconds)
    watch(model, model.getSolObjVal)
    model.optimize()


def highs(path, seconds):
    from highspy import Highs

    solver = Highs()
    solver.silent()
    solver.setOptionValue("threads", 1)
    solver.setOptionValue("time_limit", seconds)
    solver.readModel(path)
    solver.cbMipImprovingSolution += lambda event: better(event.data_out.objective_function_value)
    solver.run()


def cp_sat(path, seconds):
    # Below `model_builder`, which would have it wait for pandas.
    from ortools.linear_solver.python import model_builder_helper as helper

    model, solver = helper.ModelBuilderHelper(), helper.ModelSolverHelper("sat")
    assert model.import_from_mps_file(path)
    solver.set_solver_specific_parameters("num_workers: 1")
    solver.set_time_limit_in_seconds(seconds)
    solver.enable_output(True)
    solver.solve(model)


def localmip(path, seconds):
    from localmip_py import LocalMIP

    solver = LocalMIP()
    solver.set_model_file(path)
    solver.set_time_limit(seconds)
    solver.set_log_obj(True)
    solver.run()


def balans(path, seconds):
    """A solution counts as soon as its SCIP has it, and not only when that solve ends."""
    from alns.stop import MaxRuntime
    from balans import solver

    create = solver.create_mip_solver

    def watched(*arguments, **options):
        mip = create(*arguments, **options)
        binary = next(variable for variable in mip.variables if variable.vtype() == "BINARY")

        def objective(solution):
            # It also solves the LP relaxation in this model.
            return solution[mip.org_objective_fn] if binary.vtype() == "BINARY" else None

        watch(mip.model, objective)
        return mip

    solver.create_mip_solver = watched
    solver.Balans(stop=MaxRuntime(seconds)).solve(path)


PEERS = {
    "scip": scip,
    "scip-aggressive": lambda path, seconds: scip(path, seconds, aggressive=True),
    "highs": highs,
    "cp-sat": cp_sat,
    "localmip": localmip,
    "balans": balans,
}

if __name__ == "__main__":
    PEERS[sys.argv[1]](sys.argv[2], float(sys.argv[3]))
