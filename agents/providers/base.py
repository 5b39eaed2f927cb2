"""The protocol that every provider follows, built in or not."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

from agents.program import Brief, Program

DEFAULT_MAX_TOKENS = 16_000

Ending = Literal["complete", "truncated", "refused"]


class Price(BaseModel):
    """US dollars per million tokens."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    input: float = Field(ge=0)
    output: float = Field(ge=0)

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


class LLMSettings(BaseModel):
    """The `llm` section of a graph. What is None is not sent."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    provider: str = "offline"
    model: str | None = None
    base_url: str | None = Field(default=None, pattern=r"^https?://[^\s@]+$")
    concurrency: int = Field(default=8, ge=1, le=1024)
    max_tokens: int | None = Field(default=None, ge=1)
    temperature: float | None = Field(default=None, ge=0)
    effort: str | None = None
    price: Price | None = None
    timeout: float = Field(default=900, gt=0)
    retries: int = Field(default=6, ge=0)
    folder: str = Field(default="exchange", min_length=1)
    options: dict[str, Any] = Field(default={}, exclude_if=lambda options: not options)
    """For a plug-in, which declares them as its `Options`."""


@dataclass(frozen=True)
class Request:
    system: str
    prompt: str
    brief: Brief
    programs: tuple[Program, ...]
    """The programs that the prompt shows, for a provider that reads no prose."""
    seed: int


@dataclass(frozen=True)
class Reply:
    text: str
    input_tokens: int = 0
    output_tokens: int = 0
    ending: Ending = "complete"


class SetupError(ValueError):
    """The provider lacks a setting or a key."""


class ProviderError(RuntimeError):
    """A fault that trying again will not mend. It stops the run."""


class PromptRefused(ProviderError):
    """The server will not take this prompt, and may take others."""


class PassingFault(Exception):
    """A fault worth another try, after `wait` seconds if the server named a time."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class ReplyLost(PassingFault):
    """The model may have answered, and so may be paid for."""


class Provider(ABC):
    is_llm: ClassVar[bool] = True
    """False for one that uses no model, and so costs nothing."""
    has_deadline: ClassVar[bool] = True
    """False for one that waits for a person."""

    class Options(BaseModel):
        """What it takes under `llm.options`."""

        model_config = ConfigDict(extra="forbid", frozen=True)

    def __init__(self, settings: LLMSettings) -> None:
        self.settings = settings
        self.options = self.Options.model_validate(settings.options)

    @property
    def label(self) -> str:
        """Shown beside every result."""
        return ", ".join(filter(None, [self.settings.provider, self.settings.model]))

    @property
    def instructions(self) -> str:
        """What the user must do for replies to come, if anything."""
        return ""

    @abstractmethod
    async def complete(self, request: Request) -> Reply:
        """One attempt. Raises `PassingFault` or `ProviderError`."""

    async def aclose(self) -> None:  # noqa: B027 (most providers hold nothing)
        """Release connections."""
