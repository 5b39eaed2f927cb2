"""`engine lns collect`."""

from pathlib import Path

from engine.commands import Result
from engine.lns import collecting
from engine.progress import Progress
from engine.runs.folder import locked
from solver_adapters.lns.effort import Effort


def collect(pattern: str, most: int, out: Path, effort: Effort, seed: int, workers: int) -> Result:
    sources = collecting.sources_of(pattern, most, seed)
    with Progress() as progress, locked(out):
        counts = collecting.collect(sources, out, effort, seed, workers, progress)
    text = f"{counts['states']} states of {counts['instances']} instances are in {out}"
    return Result({"dataset": str(out), **counts}, text)
