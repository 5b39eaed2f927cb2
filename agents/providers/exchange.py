"""`exchange`: prompts go to a folder and replies come from it, so any chat can be the model."""

import asyncio
import hashlib
from contextlib import suppress
from pathlib import Path

from agents.providers.base import Provider, ProviderError, Reply, Request
from agents.replies import MAX_REPLY_CHARACTERS

_POLL_SECONDS = 0.5


class Exchange(Provider):
    has_deadline = False

    @property
    def label(self) -> str:
        return f"exchange, {self.settings.model or 'a model that the user chose'}"

    @property
    def instructions(self) -> str:
        folder = self.settings.folder
        return f"Give each NAME.prompt.md in {folder} to a model; save its answer as NAME.reply.md"

    async def complete(self, request: Request) -> Reply:
        text = f"{request.system}\n\n{request.prompt}\n"
        content = text.encode(errors="replace")
        # The same after a restart, so that a reply saved meanwhile is found.
        name = hashlib.sha256(ascii((self.label, request.seed, text)).encode()).hexdigest()[:12]
        folder = Path(self.settings.folder)
        prompt = folder / f"{name}.prompt.md"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            (unfinished := folder / f".{name}").write_bytes(content)
            unfinished.replace(prompt)
            answer = await _settled(folder / f"{name}.reply.md")
            with suppress(FileNotFoundError):  # The user may have moved it.
                prompt.replace(folder / f"{name}.answered.md")
        except OSError as error:
            raise ProviderError(f"{self.label}: {error}") from error
        # No usage is reported, and a token is three characters or more.
        return Reply(answer, len(text) // 3, len(answer) // 3)


async def _settled(path: Path) -> str:
    """The file's text, once it has any and has stopped changing."""
    before = ""
    while not (text := _read(path)).strip() or text != before:
        before = text
        await asyncio.sleep(_POLL_SECONDS)
    return text


def _read(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(MAX_REPLY_CHARACTERS + 1)
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        raise ProviderError(f"{path} is not UTF-8 text; save it as UTF-8") from None
