"""Every call to a model passes here: asked once, stored at once, and kept within the budget."""

import asyncio
import hashlib
from collections.abc import Callable
from dataclasses import dataclass

from agents.providers.base import Provider, ProviderError, Reply, Request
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
        self._reserved = Tokens()
        self._in_flight = 0
        self._fault: ProviderError | None = None
        self._turn = asyncio.Lock()
        self._call_ended = asyncio.Event()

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
        await self._reserve(worst)
        try:
            reply = await complete_with_retries(self._provider, request, self._note)
            self._store.add_reply(key, node, reply)
            self.calls += 1
            self.spent.add(reply.input_tokens, reply.output_tokens)
        except ProviderError as fault:
            self._fault = fault  # For the calls that wait: they would be quicker than the stop.
            raise
        finally:
            self._reserved.add(-worst.input, -worst.output)
            self._in_flight -= 1
            self._call_ended.set()
        return reply

    async def _reserve(self, worst: Tokens) -> None:
        """Wait, in order of arrival, for a free line and for money that no other call may need."""
        async with self._turn:
            while self._in_flight >= self._provider.settings.concurrency or not self._fits(worst):
                if not self._in_flight:
                    raise BudgetSpent
                self._call_ended.clear()
                await self._call_ended.wait()
            if self._fault:
                raise self._fault
            self._reserved.add(worst.input, worst.output)
            self._in_flight += 1

    def _fits(self, worst: Tokens) -> bool:
        if not self._provider.is_llm:
            return True
        parts = self.spent, self._reserved, worst
        tokens = sum(part.input for part in parts), sum(part.output for part in parts)
        budget, price = self._budget, self._provider.settings.price
        if budget.tokens is not None and sum(tokens) > budget.tokens:
            return False
        return budget.usd is None or (price is not None and price.of(*tokens) <= budget.usd)
