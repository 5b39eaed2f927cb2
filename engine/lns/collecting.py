"""Make a dataset: an expert's lessons on each instance, in parallel."""

import multiprocessing
import signal
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from engine.errors import InputError
from engine.lns.reading import read_problem
from engine.lns.record import Record
from engine.lns.solving import started
from engine.progress import Progress
from engine.scoring.instances import GENERATE, Instance, family_of, find_files
from lns_model.files import UnusableFile
from lns_model.graph import Milp
from lns_model.samples import SUFFIX, Samples, State, dataset_files
from solver_adapters.generators import write_instance
from solver_adapters.lns.effort import Effort
from solver_adapters.lns.expert import Expert
from solver_adapters.lns.reduction import whole
from solver_adapters.lns.start import NoStart
from solver_adapters.reading import InstanceError

Source = Path | tuple[str, str, int]
"""A file, or the family, series and number of an instance to generate."""


def sources_of(pattern: str, count: int, seed: int) -> list[Source]:
    if pattern.startswith(GENERATE):
        return [(family_of(pattern), f"collect{seed}", number) for number in range(count)]
    return list(find_files(pattern)[:count])


def collect(
    sources: Sequence[Source],
    folder: Path,
    effort: Effort,
    seed: int,
    workers: int,
    progress: Progress,
) -> dict[str, int]:
    """Gives the counts of the whole folder. Finished instances are not done again."""
    progress.status(f"Collecting: 0/{len(sources)} instances", topic=folder)
    folder.mkdir(parents=True, exist_ok=True)
    # Ctrl-C is for this process, which then ends the workers.
    deaf = signal.signal, (signal.SIGINT, signal.SIG_IGN)
    with (
        TemporaryDirectory() as scratch,
        multiprocessing.get_context("spawn").Pool(min(workers, len(sources)), *deaf) as pool,
    ):
        job = partial(_collect_one, Path(scratch), folder, effort, seed)
        for done, fault in enumerate(pool.imap_unordered(job, sources), 1):
            if fault:
                progress.note(f"Leaving out {fault}")
            progress.status(f"Collecting: {done}/{len(sources)} instances", topic=folder)
    try:
        states = [len(Samples.load(file).states) for file in dataset_files(folder)]
    except UnusableFile as error:
        raise InputError(str(error)) from error
    if not states:
        raise InputError("no instance can be used")
    return {"instances": len(states), "states": sum(states)}


def _collect_one(
    scratch: Path, folder: Path, effort: Effort, seed: int, source: Source
) -> str | None:
    file = source if isinstance(source, Path) else write_instance(*source, scratch)
    try:
        # Named by content, so that a copy cannot land in both training and validation.
        target = folder / f"{Instance.open(file, check=False).digest}{SUFFIX}"
        if target.exists():
            return None
        problem, began = read_problem(file), time.monotonic()
        with started(problem, Record(began), began + effort.seconds, seed) as bench:
            lessons = Expert(bench, effort).lessons(began + effort.seconds)
            states = [State.of(each.window, each.positives, each.negatives) for each in lessons]
    except (InstanceError, NoStart) as error:
        return f"{file}: {error}"
    except InputError as error:
        return str(error)
    Samples(Milp.like(whole(problem)), states).save(target)
    return None
