"""`openai`, and `compatible` for servers that speak its chat API."""

from typing import Any

import openai

from agents.providers.base import Ending, LLMSettings, Reply, Request, SetupError
from agents.providers.hosted import HostedProvider, only_set

_ENDINGS: dict[str, Ending] = {"length": "truncated", "content_filter": "refused"}


class OpenAI(HostedProvider):
    sdk = openai
    key_variable = "OPENAI_API_KEY"
    token_limit_parameter = "max_completion_tokens"

    def __init__(self, settings: LLMSettings) -> None:
        super().__init__(settings)
        self.client = openai.AsyncOpenAI(
            # With no key at all, the SDK would fall back on OPENAI_API_KEY.
            api_key=self.key or "none",
            base_url=settings.base_url,
            max_retries=0,
            timeout=settings.timeout,
        )

    async def call(self, request: Request) -> Any:
        settings = self.settings
        return await self.client.chat.completions.create(
            model=settings.model,
            messages=[
                {"role": "system", "content": request.system},
                {"role": "user", "content": request.prompt},
            ],
            **only_set(
                temperature=settings.temperature,
                reasoning_effort=settings.effort,
                **{self.token_limit_parameter: settings.max_tokens},
            ),
        )

    def read(self, response: Any) -> Reply:
        choice, usage = response.choices[0], response.usage
        content = choice.message.content or ""
        if isinstance(content, list):  # Some servers send thinking and text as parts.
            content = "\n".join(part.get("text", "") for part in content if part["type"] == "text")
        prompt, completion, total = (
            getattr(usage, f"{name}_tokens", 0) or 0 for name in ("prompt", "completion", "total")
        )
        return Reply(
            text=content,
            input_tokens=prompt,
            # Some servers count reasoning in the total alone.
            output_tokens=max(completion, total - prompt),
            ending="refused"
            if choice.message.refusal
            else _ENDINGS.get(choice.finish_reason, "complete"),
        )


class Compatible(OpenAI):
    """Ollama, vLLM, llama.cpp and gateways. It has its own key, and never sees OpenAI's."""

    key_variable = "ENGINE_API_KEY"
    needs_key = False
    token_limit_parameter = "max_tokens"  # Ollama ignores the newer name.

    def __init__(self, settings: LLMSettings) -> None:
        if not settings.base_url:
            raise SetupError(
                "provider compatible needs llm.base_url, like http://localhost:11434/v1"
            )
        super().__init__(settings)
        # The SDK fills these from OPENAI_* variables, and has no argument that says not to.
        self.client.organization = self.client.project = self.client.admin_api_key = None
        self.client._custom_headers = {}
