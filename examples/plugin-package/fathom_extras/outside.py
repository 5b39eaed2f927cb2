import asyncio
from asyncio.subprocess import PIPE

from engine import (
    Backend,
    CommandWorker,
    PassingFault,
    Provider,
    Reply,
    Request,
    Worker,
    python_command,
)


class Command(Provider):
    """A model behind a command that reads the prompt on stdin."""

    class Options(Provider.Options):
        command: list[str]

    async def complete(self, request: Request) -> Reply:
        prompt = f"{request.system}\n\n{request.prompt}".encode()
        process = await asyncio.create_subprocess_exec(
            *self.options.command, stdin=PIPE, stdout=PIPE
        )
        try:
            answer, _ = await process.communicate(prompt)
        finally:
            if process.returncode is None:  # The call has timed out, or the run is ending.
                process.kill()
        if process.returncode:
            raise PassingFault(f"the command ended with {process.returncode}")
        return Reply(answer.decode(errors="replace"), len(prompt) // 3, len(answer) // 3)


class Nice(Backend):
    """The process backend at a low priority, for a shared machine."""

    name = "nice"

    class Options(Backend.Options):
        by: int = 10

    def start(self, module: str) -> Worker:
        return CommandWorker(["nice", "-n", str(self.options.by), *python_command(module)])
