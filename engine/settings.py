"""The sections of a graph file that are plain settings."""

import os
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Split(Section):
    train: int = Field(default=40, ge=1, le=10_000)
    validation: int = Field(default=40, ge=1, le=10_000)
    test: int = Field(default=80, ge=1, le=10_000)
    tuning: int = Field(default=0, ge=0, le=10_000)
    """More training instances, for `tune` alone. They are what the other three leave over."""


class Family(Section):
    instances: str = Field(min_length=1)
    split: Split | None = None


class DiveLimits(Section):
    """For one dive. All times are CPU time, so a busy machine changes no result."""

    scorer_seconds: float = Field(default=5, ge=0.01, le=86_400)
    scorer_memory_mb: int = Field(default=512, ge=64, le=65_536)
    max_depth: int = Field(default=10_000, ge=1)
    max_lp_iterations: int = Field(default=100_000, ge=1, le=2_000_000_000)
    solver_seconds: float = Field(default=600, ge=0.01, le=86_400)


class TaskSettings(Section):
    kind: Literal["diving"] = "diving"
    instances: str | None = Field(default=None, min_length=1)
    families: dict[str, Family] = Field(default={}, max_length=16)
    optima: str | None = None
    split: Split = Split()
    features: Literal["all", "paper"] = "all"
    set_size: int = Field(default=1, ge=1, le=8)
    simplify: bool = True
    work_penalty: float = Field(default=0, ge=0, le=1)
    lp: str = "auto"
    limits: DiveLimits = DiveLimits()

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.instances) == bool(self.families):
            raise ValueError("give either instances or families")
        return self

    @property
    def sources(self) -> dict[str, tuple[str, Split]]:
        """For each family, where its instances are and how many to take."""
        if self.instances:
            return {"all": (self.instances, self.split)}
        return {name: (f.instances, f.split or self.split) for name, f in self.families.items()}


class Budget(Section):
    candidates: int | None = Field(default=200, ge=1)
    minutes: float | None = Field(default=None, gt=0)
    tokens: int | None = Field(default=None, ge=0)
    usd: float | None = Field(default=None, ge=0)

    @model_validator(mode="after")
    def _must_end(self) -> Self:
        if self.candidates is None and self.minutes is None:
            raise ValueError("give candidates or minutes, so that the run is sure to end")
        return self


class SandboxSettings(Section):
    backend: Literal["auto", "docker", "process"] = "auto"
    cache_mb: int = Field(default=1024, ge=1)
    container_mb: int = Field(default=8192, ge=256)
    runtime: str | None = None

    @model_validator(mode="after")
    def _runtime_needs_docker(self) -> Self:
        if self.runtime and self.backend == "process":
            raise ValueError("a runtime is for Docker, and the backend is process")
        return self


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
