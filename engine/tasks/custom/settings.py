"""A custom task's keys, and the files that they name."""

import glob
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from agents.markers import Marked
from engine.errors import InputError
from engine.graph.source import GraphError, Source
from engine.runs.folder import OUTPUTS, STORE
from engine.settings import Seconds
from engine.tasks.base import TaskSettings

MAX_FILES, MAX_FILE_BYTES = 10_000, 200_000_000
"""Over all that go into one container."""
_REQUIREMENT = r"^[A-Za-z0-9][\w.\[\],<>=!~*+-]*$"


class CustomSettings(TaskSettings):
    program: str = Field(min_length=1)
    evaluator: str | None = Field(default=None, min_length=1)
    grader: str | None = Field(default=None, min_length=1)
    function: str = "solve"
    """Of the program. The grader gets what it returns."""
    description: str = Field(default="Improve the program.", min_length=1)
    files: list[str] = Field(default=[])
    """For the evaluator or grader, relative to its folder."""
    program_files: list[str] = Field(default=[])
    """For a program that has a grader, relative to the program's folder."""
    packages: list[Annotated[str, Field(pattern=_REQUIREMENT)]] = Field(default=[], max_length=100)
    timeout: Seconds = 300
    cascade: bool = True
    thresholds: list[float] = Field(default=[0.5, 0.75])
    unscored: list[str] = Field(default=[])
    """Metrics that stay out of the mean, where there is no combined score."""
    edits: bool = True
    max_characters: int = Field(default=100_000, ge=1, le=300_000)

    @model_validator(mode="after")
    def _one_judge(self) -> Self:
        if bool(self.evaluator) == bool(self.grader):
            raise ValueError("give either evaluator or grader")
        other = {"function", "program_files"} if self.evaluator else {"cascade", "thresholds"}
        if idle := other & self.model_fields_set:
            raise ValueError(
                f"{min(idle)} is for a task with {'a grader' if self.evaluator else 'an evaluator'}"
            )
        if self.grader and not self.program.endswith(".py"):
            raise ValueError("with a grader, the program is a .py file")
        return self

    def resolved(self, source: Source) -> Self:
        paths = {}
        for key in ("program", "evaluator" if self.evaluator else "grader"):
            paths[key] = source.resolve(("task", key), getattr(self, key))
            if not Path(paths[key]).is_file():
                raise GraphError(("task", key), f"{paths[key]}: no such file")
        return self.model_copy(update=paths)

    @property
    def judge(self) -> Path:
        return Path(self.evaluator or self.grader or "")

    @property
    def program_tokens(self) -> int:
        return Path(self.program).stat().st_size // 3

    def read_program(self) -> str:
        try:
            with open(self.program, encoding="utf-8-sig") as file:
                text = file.read(self.max_characters + 1)
            if len(text) > self.max_characters:
                raise ValueError(f"longer than task.max_characters, {self.max_characters:,}")
            marked = Marked.parse(text)
        except UnicodeDecodeError:
            raise InputError(f"{self.program} is not UTF-8 text; save it as UTF-8") from None
        except ValueError as error:
            raise InputError(f"{self.program}: {error}") from error
        return marked.filled(marked.blocks)

    def judges_files(self, run: Path) -> dict[str, bytes]:
        """Its folder's modules, and what `files` names. Anything else there may be a secret."""
        folder = self.judge.parent
        modules = {path for path in folder.glob("[!.]*.py") if path.is_file()}
        return _read(folder, {self.judge, *modules, *_named(folder, self.files)}, run)

    def programs_files(self, run: Path) -> dict[str, bytes]:
        folder = Path(self.program).parent
        return _read(folder, _named(folder, self.program_files), run)


def _named(folder: Path, patterns: list[str]) -> set[Path]:
    files = set()
    for pattern in patterns:
        if Path(pattern).is_absolute() or ".." in Path(pattern).parts:
            raise InputError(f"{pattern}: the files of a task must lie in {folder}")
        deep = f"{glob.escape(pattern)}/**" if (folder / pattern).is_dir() else pattern
        found = [folder / name for name in glob.glob(deep, root_dir=folder, recursive=True)]
        if not (found := [p for p in found if p.is_file() and "__pycache__" not in p.parts]):
            raise InputError(f"{folder / pattern}: no such file")
        files.update(found)
    return files


def _read(folder: Path, paths: set[Path], run: Path) -> dict[str, bytes]:
    """Less the run's own files, which change as it goes on."""
    ours = [run / name for name in (*OUTPUTS, STORE, f"{STORE}-wal", f"{STORE}-shm")]
    paths = paths - {*ours}
    if len(paths) > MAX_FILES or sum(path.stat().st_size for path in paths) > MAX_FILE_BYTES:
        raise InputError(f"{folder}: the task's files pass the limit of 10,000 files or 200 MB")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in sorted(paths)}
