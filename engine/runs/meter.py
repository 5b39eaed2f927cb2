"""Every call to a model passes here: asked once, stored at once, and kept within the budget."""

import asyncio
import hashlib
from bisect import insort
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import partial

from agents.providers.base import PromptRefused, Provider, ProviderError, Reply, Request
from agents.providers.retrying import complete_with_retries
from engine.errors import EngineError
from engine.graph.blame import BudgetSpent, blamed, expect
from engine.runs.store import Store
from engine.settings import Budget

_TEMPLATE_TOKENS = 100
"""For what a server wraps around the messages."""


@dataclass
class Tokens:
    input: int = 0
    output: int = 0

    def add(self, input_tokens: int, output_tokens: int) -> None:
        self.input += input_tokens
        self.output += output_tokens


@dataclass(eq=False)
class Account:
    """One provider's."""

    provider: Provider
    lost_fact: str
    lost: Tokens
    """The most that replies which never arrived can have cost."""
    spent: Tokens = field(default_factory=Tokens)
    reserved: Tokens = field(default_factory=Tokens)
    calls: int = 0
    in_flight: int = 0
    waiting: list[int] = field(default_factory=list)

    def usd(self, tokens: Tokens) -> float | None:
        """None if the price is not known."""
        if not self.provider.is_llm:
            return 0.0
        price = self.provider.settings.price
        return price.of(tokens.input, tokens.output) if price else None


class Meter:
    def __init__(
        self,
        providers: dict[str, Provider],
        budget: Budget,
        store: Store,
        note: Callable[[str], None],
    ) -> None:
        """`providers` is by node."""
        self._budget = budget
        self._store = store
        self._note = note
        accounts = {}
        for number, provider in enumerate(dict.fromkeys(providers.values())):
            fact = f"lost {number}" if number else "lost"
            accounts[provider] = Account(provider, fact, store.fact(fact, Tokens) or Tokens())
        self.accounts = list(accounts.values())
        self._of_node = {node: accounts[provider] for node, provider in providers.items()}
        for node, calls, *tokens in store.usage() if accounts else ():
            account = self._of_node.get(node, self.accounts[0])
            account.calls += calls
            account.spent.add(*tokens)
        self._fault: ProviderError | EngineError | None = None
        self._changed = asyncio.Event()

    @property
    def spent(self) -> Tokens:
        spent = [account.spent for account in self.accounts]
        return Tokens(sum(t.input for t in spent), sum(t.output for t in spent))

    @property
    def usd(self) -> float | None:
        """None if a price is not known."""
        amounts = [account.usd(account.spent) for account in self.accounts]
        return None if None in amounts else sum(filter(None, amounts), 0.0)

    def cost(self, node: str, reply: Reply) -> float:
        """In dollars if every price is known, else in tokens."""
        tokens = Tokens(reply.input_tokens, reply.output_tokens)
        if self.usd is None:
            return tokens.input + tokens.output
        return self._of_node[node].usd(tokens) or 0.0

    async def complete(self, candidate: int, call: int, node: str, request: Request) -> Reply:
        """Raises `BudgetSpent`, `ProviderError` or `EngineError`."""
        expect(node in self._of_node, "asks a model, but says that its calls are 0")
        sent = f"{request.system}\n{request.prompt}".encode(errors="replace")
        key = candidate, call, hashlib.sha256(sent).hexdigest()[:16]
        if reply := self._store.reply(key):
            return reply
        account = self._of_node[node]
        # No token is shorter than a byte.
        worst = Tokens(len(sent) + _TEMPLATE_TOKENS, account.provider.settings.max_tokens or 0)
        await self._reserve(account, candidate, worst)
        try:
            reply = await self._ask(account, request, worst)
            self._store.add_reply(key, node, reply)
            account.calls += 1
            account.spent.add(reply.input_tokens, reply.output_tokens)
        except (ProviderError, EngineError) as fault:
            self._fault = fault  # For the calls that wait: they would be quicker than the stop.
            raise
        finally:
            account.reserved.add(-worst.input, -worst.output)
            account.in_flight -= 1
            self._changed.set()
        return reply

    async def _ask(self, account: Account, request: Request, worst: Tokens) -> Reply:
        provider, on_lost = account.provider, partial(self._write_off, account, worst)
        try:
            with blamed("provider", provider, ""):
                reply = await complete_with_retries(provider, request, self._note, on_lost)
                expect(isinstance(reply, Reply) and type(reply.text) is str, "must return a Reply")
        except PromptRefused as refusal:
            if (
                not account.calls
            ):  # Then every prompt may be refused, and the settings are at fault.
                raise
            self._note(str(refusal))
            return Reply("", ending="refused")
        return reply

    def _write_off(self, account: Account, worst: Tokens) -> None:
        account.lost.add(worst.input, worst.output)
        self._store.set_fact(account.lost_fact, asdict(account.lost))
        if not self._fits(account, Tokens()):  # The next attempt is reserved already.
            raise BudgetSpent

    async def _reserve(self, account: Account, candidate: int, worst: Tokens) -> None:
        """Wait for a free line, and for money that no other call may need.

        The oldest candidate goes first, so that the last of a budget finishes those begun.
        """
        insort(account.waiting, candidate)
        try:
            while not self._may_start(account, candidate, worst):
                self._changed.clear()
                await self._changed.wait()
        finally:
            account.waiting.remove(candidate)
            self._changed.set()
        account.reserved.add(worst.input, worst.output)
        account.in_flight += 1

    def _may_start(self, account: Account, candidate: int, worst: Tokens) -> bool:
        if self._fault:
            raise self._fault
        if candidate != account.waiting[0]:
            return False
        fits = self._fits(account, worst)
        if not (fits or any(other.in_flight for other in self.accounts)):
            raise BudgetSpent
        return fits and account.in_flight < account.provider.settings.concurrency

    def _fits(self, account: Account, worst: Tokens) -> bool:
        if not account.provider.is_llm:
            return True
        paid = [other for other in self.accounts if other.provider.is_llm]
        parts = [(account, worst), *((a, t) for a in paid for t in (a.spent, a.lost, a.reserved))]
        tokens, usd = self._budget.tokens, self._budget.usd
        if tokens is not None and sum(t.input + t.output for _, t in parts) > tokens:
            return False
        return usd is None or sum(a.usd(t) or 0.0 for a, t in parts) <= usd
