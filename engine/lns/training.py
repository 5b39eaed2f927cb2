"""Train where it can be done, and draw the losses."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from engine.errors import EngineError, InputError
from engine.lns import plots
from engine.lns.container import train_in_container, training_image
from engine.progress import Progress
from lns_model.files import UnusableFile, write_whole
from lns_model.recipe import CHECKPOINT, PLOT, POLICY, Recipe, Where
from lns_model.samples import dataset_files
from sandbox.container import connect
from sandbox.errors import SandboxError

_BAR_WIDTH = 30


def train(
    dataset: Path, out: Path, recipe: Recipe, where: Where, progress: Progress
) -> dict[str, Any]:
    """`where` is `docker`, `local`, or `auto` for the first of these that works."""

    def on_step(done: int, total: int) -> None:
        bar = ("#" * (_BAR_WIDTH * done // total)).ljust(_BAR_WIDTH, "-")
        progress.status(f"[{bar}] {done:,}/{total:,} samples", topic="training")

    if not dataset_files(dataset):
        raise InputError(f"{dataset}: no samples are there; `engine lns collect` makes them")
    if (out / POLICY).exists() and not (out / CHECKPOINT).exists():
        raise InputError(f"{out / POLICY} would be overwritten; choose another folder with --out")
    if docker := _docker(where, progress):
        facts = train_in_container(*docker, dataset, out, recipe, on_step)
    elif find_spec("torch_geometric"):
        from lns_model import training

        try:
            facts = training.train(dataset, out, recipe, on_step)
        except UnusableFile as error:
            raise InputError(str(error)) from error
    else:
        raise EngineError("training needs Docker, or the extra `lns`: pip install '.[lns]'")
    write_whole(out / PLOT, plots.losses(facts["history"]))
    return facts | {"where": "docker" if docker else "local", "policy": str(out / POLICY)}


def _docker(where: Where, progress: Progress) -> tuple[Any, str] | None:
    if where == "local":
        return None
    try:
        client = connect()
        return client, training_image(client, progress.note)
    except SandboxError as error:
        if where == "docker":
            raise
        progress.note(f"Training locally, because Docker is not usable: {error}")
        return None
