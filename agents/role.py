"""The protocol that every role follows, built in or not."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from random import Random

from pydantic import BaseModel, ConfigDict

from agents.edits import parse_edited
from agents.program import Brief, Program
from agents.prompts import evidence_on, system_prompt, task_prompt
from agents.providers.base import Reply, Request
from agents.replies import BadReply, answer_in, parse_reply

MAX_NOTE_CHARACTERS = 1500


class Rejected(Exception):
    """A role raises this to drop the offspring unscored. The argument says why."""


@dataclass(frozen=True)
class RoleContext:
    """What a role knows while it works on one offspring."""

    brief: Brief
    rng: Random
    """Seeded by the run and the offspring. A role that uses no other randomness is repeatable."""
    draft: Program | None
    """What the chain has made so far."""
    error: str | None
    """Why the previous node of the chain failed, if it did."""
    place: int
    """0 for the first offspring of its generation, then 1, ..."""
    visit: int
    """1 the first time that this offspring reaches this node, then 2, ..."""
    parents: Callable[[int], list[Program]]
    """Draw that many different members by fitness; fewer if the population is smaller."""
    champion: Callable[[], Program | None]
    """The latest tuned member, else the fittest; offspring that await selection count too."""
    setbacks: Sequence[str] | None
    """Recent failures, in words. None if prompts are to carry no evidence."""
    notes: Sequence[str]
    """What roles have had remembered on recent offspring, the oldest first."""
    remember: Callable[[str], None]
    complete: Callable[[Request], Awaitable[Reply]]

    async def ask(self, task: str, show: Sequence[Program] = ()) -> str:
        """Put the brief, the programs and the task to the model. Budgeted, retried and stored."""
        evidence = "" if self.setbacks is None else evidence_on(show, self.setbacks)
        request = Request(
            system=system_prompt(self.brief),
            prompt=task_prompt(task, show, evidence, self.brief.language),
            brief=self.brief,
            programs=tuple(show),
            seed=self.rng.getrandbits(63),
        )
        reply = await self.complete(request)
        if reply.ending == "truncated":
            raise BadReply("truncated", "the reply was cut off at the token limit")
        if reply.ending == "refused":
            raise BadReply("refused", "the model refused to answer")
        return reply.text

    async def think(self, question: str, show: Sequence[Program] = ()) -> str:
        """`ask`, for a short answer in words."""
        task = f"This time write no code, whatever the format above says. {question}"
        return answer_in(await self.ask(task, show)).strip()[-MAX_NOTE_CHARACTERS:]

    async def write(self, task: str, show: Sequence[Program] = ()) -> Program:
        """`ask`, and read a program from the reply. Edits are to the first program shown."""
        if initial := self.brief.initial:
            show = show or [initial]
            return parse_edited(await self.ask(task, show), show[0])
        return parse_reply(await self.ask(task, show), self.brief)


class Role(BaseModel, ABC):
    """Proposes programs. Its fields are its options in the graph file."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @property
    def calls(self) -> int:
        """To the model, in one visit. `engine check` estimates from this."""
        return 1

    @abstractmethod
    async def propose(self, context: RoleContext) -> Program | None:
        """The offspring's next draft, or None to end its chain here."""
