"""What the providers behind an HTTP API share: keys, and what a failure means."""

import json
import os
import re
from abc import abstractmethod
from dataclasses import replace
from types import ModuleType
from typing import Any, ClassVar

from agents.providers.base import (
    LLMSettings,
    PassingFault,
    PromptRefused,
    Provider,
    ProviderError,
    Reply,
    ReplyLost,
    Request,
    SetupError,
)

_PASSING_STATUSES = {408, 409, 425, 429}
_OUT_OF_CREDIT = ("insufficient_quota", "credit balance")
_ABOUT_THE_PROMPT = re.compile(
    r"context[ _](length|size|window)|prompt is too long|invalid_prompt|content[ _](filter|policy)"
)


class HostedProvider(Provider):
    sdk: ModuleType
    """Both SDKs name their errors alike."""
    key_variable: ClassVar[str]
    needs_key: ClassVar[bool] = True
    client: Any

    def __init__(self, settings: LLMSettings) -> None:
        super().__init__(settings)
        self.key = os.environ.get(self.key_variable, "").strip()
        if not settings.model:
            raise SetupError(f"provider {settings.provider} needs llm.model")
        if self.needs_key and not self.key:
            raise SetupError(f"provider {settings.provider} needs a key in {self.key_variable}")
        if not (self.key.isascii() and self.key.isprintable()):
            raise SetupError(f"{self.key_variable} holds characters that no key has")

    @abstractmethod
    async def call(self, request: Request) -> Any:
        """The SDK's response."""

    @abstractmethod
    def read(self, response: Any) -> Reply: ...

    async def complete(self, request: Request) -> Reply:
        try:
            response = await self.call(request)
        except self.sdk.APIStatusError as error:
            raise self._fault(error) from None
        except self.sdk.APIConnectionError as error:
            cause = self._redact(repr(error.__cause__))
            kind = PassingFault if cause.startswith("Connect") else ReplyLost
            raise kind(f"the connection to {self.client.base_url} failed ({cause})") from None
        except (json.JSONDecodeError, UnicodeDecodeError):
            raise ReplyLost("the reply is broken JSON") from None
        try:
            reply = self.read(response)
            text = self._redact(reply.text.encode(errors="replace").decode())
            # A server that reports no usage is not free: a token is three characters or more.
            spent_in = int(reply.input_tokens) or len(request.system + request.prompt) // 3
            spent_out = int(reply.output_tokens) or len(text) // 3
        except (AttributeError, LookupError, TypeError, ValueError):
            # The SDKs do not validate: an error or an HTML page under HTTP 200 arrives here.
            body = str(getattr(response, "error", None) or response)
            raise PassingFault(
                f"the server sent no completion: {self._redact(body)[:200]}"
            ) from None
        return replace(reply, text=text, input_tokens=spent_in, output_tokens=spent_out)

    async def aclose(self) -> None:
        await self.client.close()

    def _fault(self, error: Any) -> Exception:
        status = error.status_code
        said = f"HTTP {status}: {self._redact(str(error.body or error.message))[:300]}"
        if status == 402 or any(sign in said for sign in _OUT_OF_CREDIT):
            advice = "The account has no credit left; add some"
        elif status in _PASSING_STATUSES or status >= 500:
            wait = error.response.headers.get("retry-after", "")
            return PassingFault(said, float(wait) if wait.replace(".", "", 1).isdecimal() else None)
        elif status in (401, 403):
            advice = f"Check the key in {self.key_variable}"
        elif status == 413 or _ABOUT_THE_PROMPT.search(said):
            advice = (
                "If the prompt is too long, lower llm.max_tokens or give the model more context"
            )
            return PromptRefused(f"{self.label}: {said}. {advice}")
        elif status == 404:
            advice = "Check llm.model and llm.base_url"
        else:
            advice = "Check the llm section of the graph"
        return ProviderError(f"{self.label}: {said}. {advice}")

    def _redact(self, text: str) -> str:
        """Servers quote the key back. A short key is a placeholder, and may be a common word."""
        return text.replace(self.key, "[key]") if len(self.key) >= 12 else text


def only_set(**parameters: Any) -> dict[str, Any]:
    """An SDK would send None as null, which some models refuse."""
    return {name: value for name, value in parameters.items() if value is not None}
