"""The sections of a graph file that are plain settings."""

import os
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Seconds = Annotated[float, Field(ge=0.01, le=86_400)]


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


class ScorerLimits(Section):
    """For one trial. All times are CPU time, so a busy machine changes no result."""

    scorer_seconds: Seconds = 5
    scorer_memory_mb: int = Field(default=512, ge=64, le=65_536)
    solver_seconds: Seconds = 600


class DiveLimits(ScorerLimits):
    max_depth: int = Field(default=10_000, ge=1)
    max_lp_iterations: int = Field(default=100_000, ge=1, le=2_000_000_000)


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
    backend: str = "auto"
    options: dict[str, Any] = {}
    """For a plug-in, which declares them as its `Options`."""
    cache_mb: int = Field(default=1024, ge=1)
    container_mb: int = Field(default=8192, ge=256)
    runtime: str | None = None

    @model_validator(mode="after")
    def _runtime_needs_docker(self) -> Self:
        if self.runtime and self.backend not in ("auto", "docker"):
            raise ValueError(f"a runtime is for Docker, and the backend is {self.backend}")
        return self


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
