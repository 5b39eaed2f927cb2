"""`engine generate`."""

from pathlib import Path

from engine.commands import Result
from engine.progress import Progress
from engine.scoring.instances import family_of
from solver_adapters.generators import write_instance


def generate(family: str, count: int, seed: int, out: Path | None) -> Result:
    family = family_of(family)
    folder = out or Path("instances") / family
    files = []
    with Progress() as progress:
        for number in range(count):
            progress.status(f"{number}/{count} instances", topic=family)
            files.append(str(write_instance(family, seed, number, folder)))
    return Result({"family": family, "files": files}, f"{count} {family} instances are in {folder}")
