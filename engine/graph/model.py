"""A graph, once it has been read and checked."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from agents.providers.base import LLMSettings, Provider
from agents.role import Role
from engine.graph import wiring
from engine.graph.parents import ParentPool
from engine.graph.steps import ChainStep, PopulationStep, Router
from engine.settings import Budget, SandboxSettings, Section, available_cores
from engine.tasks.base import Task, TaskSettings

MAX_NODES = 200
MAIN = "main"
_SHAPING_KEYS = (
    *("chains", "nodes", "edges", "evidence", "patience", "budget.candidates"),
    *("task.instances", "task.families", "task.split"),
    *("task.features", "task.set_size", "task.work_penalty", "task.work", "task.policy"),
)


class ChainFile(Section):
    nodes: dict[str, Any] = Field(max_length=MAX_NODES)
    edges: list[Any]


class Settings(ChainFile):
    """The file's keys. `nodes`, `edges` and `chains` are as written; `Graph` has their meaning."""

    seed: int = Field(default=0, ge=0)
    workers: int = Field(default_factory=available_cores, ge=1, le=1024)
    patience: int = Field(default=3, ge=1)
    evidence: bool = True
    task: TaskSettings
    llm: LLMSettings = LLMSettings()
    budget: Budget = Budget()
    sandbox: SandboxSettings = SandboxSettings()
    chains: dict[str, Any]


class Breed(Section):
    """A node that sends `count` offspring down a chain."""

    chain: str
    count: int = Field(default=10, ge=1, le=100_000)
    parents: str = "proportional"
    population: str = Field(default=MAIN, exclude=True)
    window: int | None = Field(default=None, ge=1, le=4096, exclude_if=lambda size: not size)
    select: Any = Field(default=None, exclude=True)
    """With a window: the step that follows each offspring."""


@dataclass(frozen=True)
class Select:
    step: PopulationStep
    population: str


@dataclass(frozen=True)
class Model:
    kind: type[Provider]
    settings: LLMSettings


@dataclass(frozen=True)
class Chain:
    nodes: dict[str, Role | ChainStep | Router]
    routes: wiring.Routes
    models: dict[str, Model]
    """Of the roles that name their own."""


@dataclass(frozen=True)
class Graph:
    path: Path
    overrides: tuple[str, ...]
    settings: Settings
    task: type[Task]
    model: Model
    chains: dict[str, Chain]
    nodes: dict[str, Breed | Select]
    routes: wiring.Routes
    parents: dict[str, type[ParentPool]]
    selections: dict[str, Select]
    """Of the nodes with a window."""
    providers: dict[str, Provider]
    """By `chain.node`, for each role that calls a model. Equal settings share one."""
    unready: list[str]
    """Why some providers could not be set up."""

    @property
    def recipe(self) -> str:
        """The file's name, and the overrides that shape the search. Paths lose their folders."""
        shaping = (override for override in self.overrides if override.startswith(_SHAPING_KEYS))
        return " --set ".join([self.path.name, *(re.sub(r"=.*/(?=.)", "=", o) for o in shaping)])
