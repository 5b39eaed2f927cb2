"""`engine lns solve`."""

from pathlib import Path

from engine.commands import Result
from engine.errors import InputError
from engine.lns.reading import read_problem
from engine.lns.record import Record
from engine.progress import Progress
from engine.runs.folder import write_whole
from solver_adapters.problem import Solution
from solver_adapters.reading import is_instance


def solve(
    model: Path, destroy: list[str], began: float, seconds: float, output: Path | None, seed: int
) -> Result:
    if output and (is_instance(output) or output.is_dir() or not output.parent.is_dir()):
        raise InputError(f"{output}: --output takes a .sol file, in a folder that exists")
    with Progress() as progress:

        def on_better(solution: Solution) -> None:
            progress.status(f"Objective {solution.objective:.10g}", topic="searching")

        record = Record(began, on_better)
        try:
            problem = read_problem(model, record.add, began + seconds)
            # Only now, since loading the search would delay the first solution.
            from engine.lns import solving

            solving.solve(problem, destroy, record, began + seconds, seed)
        except InputError:
            output = None
            raise
        finally:
            if output and record.best:
                write_whole(output, record.best.as_text())
    data = {
        "status": record.status,
        "objective": record.best and record.best.objective,
        "optimal": record.optimal,
        "iterations": record.iterations,
        "trace": record.trace,
    }
    text = record.status
    if record.best:
        text += f": objective {record.best.objective:.10g}, found after {record.trace[-1][0]:.1f} s"
    return Result(data, text + ", and optimal" * record.optimal)
