"""Every call to a model passes here: asked once, stored at once, and kept within the budget."""

import asyncio
import hashlib
from bisect import insort
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial

from agents.providers.base import PromptRefused, Provider, ProviderError, Reply, Request
from agents.providers.retrying import complete_with_retries
from engine.runs.store import Store
from engine.settings import Budget

_TEMPLATE_TOKENS = 100
"""For what a server wraps around the messages."""


class BudgetSpent(Exception):
    """What is left of the tokens or dollars might not pay for another reply."""


@dataclass
class Tokens:
    input: int = 0
    output: int = 0

    def add(self, input_tokens: int, output_tokens: int) -> None:
        self.input += input_tokens
        self.output += output_tokens


class Meter:
    def __init__(
        self, provider: Provider, budget: Budget, store: Store, note: Callable[[str], None]
    ) -> None:
        self._provider = provider
        self._budget = budget
        self._store = store
        self._note = note
        self.calls, *tokens = store.usage()
        self.spent = Tokens(*tokens)
        self._lost = store.fact("lost", Tokens) or Tokens()
        """The most that replies which never arrived can have cost."""
        self._reserved = Tokens()
        self._in_flight = 0
        self._fault: ProviderError | None = None
        self._waiting: list[int] = []
        self._changed = asyncio.Event()

    @property
    def usd(self) -> float | None:
        """None if the price is not known."""
        if not self._provider.is_llm:
            return 0.0
        price = self._provider.settings.price
        return price.of(self.spent.input, self.spent.output) if price else None

    async def complete(self, candidate: int, call: int, node: str, request: Request) -> Reply:
        """Raises `BudgetSpent` or `ProviderError`."""
        sent = f"{request.system}\n{request.prompt}".encode(errors="replace")
        key = candidate, call, hashlib.sha256(sent).hexdigest()[:16]
        if reply := self._store.reply(key):
            return reply
        # No token is shorter than a byte.
        worst = Tokens(len(sent) + _TEMPLATE_TOKENS, self._provider.settings.max_tokens or 0)
        await self._reserve(candidate, worst)
        try:
            reply = await self._ask(request, worst)
            self._store.add_reply(key, node, reply)
            self.calls += 1
            self.spent.add(reply.input_tokens, reply.output_tokens)
        except ProviderError as fault:
            self._fault = fault  # For the calls that wait: they would be quicker than the stop.
            raise
        finally:
            self._reserved.add(-worst.input, -worst.output)
            self._in_flight -= 1
            self._changed.set()
        return reply

    async def _ask(self, request: Request, worst: Tokens) -> Reply:
        on_lost = partial(self._write_off, worst)
        try:
            return await complete_with_retries(self._provider, request, self._note, on_lost)
        except PromptRefused as refusal:
            if not self.calls:  # Then every prompt may be refused, and the settings are at fault.
                raise
            self._note(str(refusal))
            return Reply("", ending="refused")

    def _write_off(self, worst: Tokens) -> None:
        self._lost.add(worst.input, worst.output)
        self._store.set_fact("lost", asdict(self._lost))
        if not self._fits(Tokens()):  # The next attempt is reserved already.
            raise BudgetSpent

    async def _reserve(self, candidate: int, worst: Tokens) -> None:
        """Wait for a free line, and for money that no other call may need.

        The oldest candidate goes first, so that the last of a budget finishes those begun.
        """
        insort(self._waiting, candidate)
        try:
            while not self._may_start(candidate, worst):
                self._changed.clear()
                await self._changed.wait()
        finally:
            self._waiting.remove(candidate)
            self._changed.set()
        self._reserved.add(worst.input, worst.output)
        self._in_flight += 1

    def _may_start(self, candidate: int, worst: Tokens) -> bool:
        if self._fault:
            raise self._fault
        if candidate != self._waiting[0]:
            return False
        if not (self._fits(worst) or self._in_flight):
            raise BudgetSpent
        return self._fits(worst) and self._in_flight < self._provider.settings.concurrency

    def _fits(self, worst: Tokens) -> bool:
        if not self._provider.is_llm:
            return True
        parts = self.spent, self._lost, self._reserved, worst
        tokens = sum(part.input for part in parts), sum(part.output for part in parts)
        budget, price = self._budget, self._provider.settings.price
        if budget.tokens is not None and sum(tokens) > budget.tokens:
            return False
        return budget.usd is None or (price is not None and price.of(*tokens) <= budget.usd)
