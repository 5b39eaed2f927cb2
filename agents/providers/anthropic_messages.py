"""`anthropic`, through its Messages API."""

from typing import Any

import anthropic

from agents.providers.base import (
    DEFAULT_MAX_TOKENS,
    Ending,
    LLMSettings,
    Reply,
    Request,
    SetupError,
)
from agents.providers.hosted import HostedProvider, only_set

_ENDINGS: dict[str, Ending] = {
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "refusal": "refused",
}
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class Anthropic(HostedProvider):
    sdk = anthropic
    key_variable = "ANTHROPIC_API_KEY"

    def __init__(self, settings: LLMSettings) -> None:
        super().__init__(settings)
        if settings.temperature is not None:
            raise SetupError("Anthropic's models take no temperature; remove llm.temperature")
        self.client = anthropic.AsyncAnthropic(
            api_key=self.key, base_url=settings.base_url, max_retries=0, timeout=settings.timeout
        )

    async def call(self, request: Request) -> Any:
        settings = self.settings
        return await self.client.messages.create(
            model=settings.model,
            max_tokens=settings.max_tokens or DEFAULT_MAX_TOKENS,
            system=request.system,
            messages=[{"role": "user", "content": request.prompt}],
            **only_set(output_config={"effort": settings.effort} if settings.effort else None),
        )

    def read(self, response: Any) -> Reply:
        return Reply(
            text="\n".join(block.text for block in response.content if block.type == "text"),
            input_tokens=sum(getattr(response.usage, name, 0) or 0 for name in _INPUT_COUNTS),
            output_tokens=getattr(response.usage, "output_tokens", 0) or 0,
            ending=_ENDINGS.get(response.stop_reason, "complete"),
        )
