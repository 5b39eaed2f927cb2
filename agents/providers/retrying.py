"""The one place where calls are retried. The SDKs' own retries are off."""

import asyncio
import random
import time
from collections.abc import Callable

from agents.providers.base import PassingFault, Provider, ProviderError, Reply, ReplyLost, Request


async def complete_with_retries(
    provider: Provider,
    request: Request,
    on_retry: Callable[[str], None],
    on_lost: Callable[[], None] = lambda: None,
) -> Reply:
    """All attempts share `llm.timeout`; one attempt may take half of it."""
    if not provider.has_deadline:
        return await provider.complete(request)
    settings = provider.settings
    deadline = time.monotonic() + settings.timeout
    attempts = 0
    while True:
        allowed = min(settings.timeout / 2, deadline - time.monotonic())
        try:
            # An SDK's timeout starts again with every byte, so a dripping reply would pass it.
            async with asyncio.timeout(allowed):
                return await provider.complete(request)
        except TimeoutError:
            fault: PassingFault = ReplyLost(f"no whole reply within {allowed:.0f} s")
        except PassingFault as passing:
            fault = passing
        if isinstance(fault, ReplyLost):
            on_lost()
        attempts += 1
        backoff = min(30, 0.25 * 2**attempts) * random.uniform(0.75, 1)
        wait = backoff if fault.wait is None else fault.wait
        if attempts > settings.retries or time.monotonic() + wait >= deadline:
            raise ProviderError(
                f"{provider.label}: {fault}. Gave up after {attempts} attempts; check the server, "
                "or raise llm.timeout and llm.retries"
            )
        on_retry(f"{provider.label}: {fault}; trying again in {wait:.1f} s")
        await asyncio.sleep(wait)
