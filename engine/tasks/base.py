"""The protocol that every task follows."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

from agents.program import Brief, Program
from engine.candidate import Candidate, Evaluation
from engine.graph.source import Source
from engine.progress import Progress
from engine.runs.store import Store
from engine.runs.tally import Tally
from engine.settings import SandboxSettings, Section

Summary = dict[str, Any]


class TaskSettings(Section):
    """The `task` section of a graph."""

    kind: str

    def resolved(self, source: Source) -> Self:
        """With whole paths. Raises `GraphError`."""
        return self

    @property
    def program_tokens(self) -> int:
        """Roughly, of one candidate."""
        return 250


@dataclass(frozen=True)
class Site:
    folder: Path
    store: Store
    seed: int
    workers: int
    sandbox: SandboxSettings
    progress: Progress


@dataclass(frozen=True)
class Findings:
    """What a run has shown, the same in the terminal and the report."""

    verdict: str
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]
    notes: list[str]
    files: dict[str, bytes]
    """By their names in the run's folder."""


class Task(ABC):
    """Its methods are first called in the order in which they stand."""

    Settings: ClassVar[type[TaskSettings]]
    runs_programs: ClassVar[bool] = False
    """True if candidates are whole programs, and not scorers of the variables of instances."""
    brief: Brief

    @abstractmethod
    def __init__(self, settings: Any, site: Site) -> None:
        """Reads its files."""

    @abstractmethod
    def identity(self, settings: dict[str, Any]) -> dict[str, Any]:
        """What decides its results: `settings` under `task`, with contents in place of paths."""

    @abstractmethod
    def sandboxed(self) -> AbstractContextManager[str]:
        """Opens the sandbox, and gives its name."""

    @abstractmethod
    async def prepare(self) -> None:
        """Fixes the brief and the references, before any candidate exists."""

    @abstractmethod
    def admit(self, program: Program) -> Program:
        """The program as it is to be scored. Raises `Misconduct`."""

    @abstractmethod
    async def score(self, code: str) -> Evaluation:
        """In the sandbox. Each result is stored, and never computed twice."""

    @abstractmethod
    async def verdict(self, tally: Tally, population: list[Candidate]) -> Summary:
        """Its part of the summary, with the winner under `best`."""

    @abstractmethod
    def findings(self, summary: Summary) -> Findings: ...
