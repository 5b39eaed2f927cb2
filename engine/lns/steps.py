"""The steps of a graph whose task is `lns`. Their fields are their options in the graph file."""

import hashlib
import json
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from engine.lns import collecting, plots, solving, training
from engine.lns.metrics import Contest, standings
from engine.lns.reading import read_problem
from engine.lns.record import Record
from engine.progress import Progress
from engine.scoring.instances import Instance
from engine.settings import Section
from lns_model.files import write_whole
from lns_model.recipe import POLICY, Loss, Recipe, Where
from lns_model.samples import VALIDATION
from solver_adapters.lns.effort import Effort

DATASET, SEARCHES, CURVES = "dataset", "searches.json", "curves.svg"
_LEARNT = "policy"
_Rival = Literal["auto", "untrained", "random", "graph", "lb", "lb-relax"]


@dataclass(frozen=True)
class Site:
    folder: Path
    splits: dict[str, list[Instance]]
    seed: int
    workers: int
    progress: Progress


class Step(Section, ABC):
    @abstractmethod
    def run(self, site: Site) -> dict[str, Any]:
        """Does what is not yet done in the folder. Gives its part of the summary."""


class Collect(Step):
    seconds: float = Field(default=Effort.seconds, gt=0, le=1e7)
    expert_seconds: float = Field(default=Effort.expert_seconds, gt=0, le=1e7)
    radius: int | None = Field(default=Effort.radius, ge=1)
    whole: bool = Effort.whole

    def run(self, site: Site) -> dict[str, Any]:
        folders = {"train": site.folder / DATASET, VALIDATION: site.folder / DATASET / VALIDATION}
        how = Effort(**self.model_dump()), site.seed, site.workers, site.progress
        return {
            split: collecting.collect([instance.path for instance in site.splits[split]], to, *how)
            for split, to in folders.items()
        }


class Train(Step):
    loss: Loss = Recipe.loss
    epochs: int = Field(default=Recipe.epochs, ge=1, le=10_000)
    batch: int = Field(default=Recipe.batch, ge=1, le=4096)
    where: Where = "auto"

    def run(self, site: Site) -> dict[str, Any]:
        recipe = Recipe(self.loss, self.epochs, self.batch, site.seed)
        return training.train(site.folder / DATASET, site.folder, recipe, self.where, site.progress)


class Evaluate(Step):
    seconds: float = Field(default=20, gt=0, le=1e7)
    against: list[_Rival] = Field(default=["auto"])

    def run(self, site: Site) -> dict[str, Any]:
        """One search at a time, since they are timed."""
        path, policy = site.folder / SEARCHES, site.folder / POLICY
        done = json.loads(path.read_bytes()) if path.exists() else {}
        version = hashlib.sha256(policy.read_bytes()).hexdigest()[:16]
        methods = {_LEARNT: (str(policy), version)}
        methods |= {str(name): (name, name) for name in self.against}
        contests = []
        for number, instance in enumerate(site.splits["test"], 1):
            searches = {}
            for label, (name, identity) in methods.items():
                if (key := f"{instance.digest} {identity} {self.seconds}") not in done:
                    site.progress.status(f"Test instance {number}: searching with {label}")
                    done[key] = self._search(instance, name, site.seed)
                    write_whole(path, json.dumps(done).encode())
                searches[label] = done[key]
            traces = {label: search["trace"] for label, search in searches.items()}
            contests.append(Contest(traces, searches[_LEARNT]["maximise"]))
        write_whole(site.folder / CURVES, plots.anytime(contests, self.seconds))
        return {"seconds": self.seconds, "methods": standings(contests, self.seconds)}

    def _search(self, instance: Instance, name: str, seed: int) -> dict[str, Any]:
        record = Record(time.monotonic())
        problem = read_problem(instance.path, record.add)
        solving.solve(problem, [name], record, record.began + self.seconds, seed)
        return {"trace": record.trace, "maximise": problem.maximise}


STEPS: dict[str, type[Step]] = {"collect": Collect, "train": Train, "evaluate": Evaluate}
"""In the order in which they need each other."""
