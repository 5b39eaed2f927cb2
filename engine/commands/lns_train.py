"""`engine lns train`."""

from pathlib import Path

from engine.commands import Result
from engine.lns import training
from engine.progress import Progress
from engine.runs.folder import locked
from lns_model.recipe import Recipe, Where


def train(dataset: Path, out: Path, recipe: Recipe, where: Where) -> Result:
    with Progress() as progress, locked(out):
        facts = training.train(dataset, out, recipe, where, progress)
    ranking = facts["history"][facts["best_epoch"] - 1]["ranking"]
    text = (
        f"{facts['policy']} is from epoch {facts['best_epoch']} of {facts['epochs']} "
        f"({facts['where']}, {facts['device']}).\nOn held-out instances it ranks {ranking:.0%} of "
        "the pairs of a good and a bad neighbourhood rightly."
    )
    return Result(facts, text)
