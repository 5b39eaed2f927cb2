"""What every backend offers: long-lived workers that exchange frames over stdin and stdout."""

from abc import ABC, abstractmethod

from sandbox import frames
from sandbox.errors import SandboxError


class Worker(ABC):
    """One thread talks to it; any thread may kill it. It exits when its stdin closes."""

    def request(
        self, header: frames.Header, body: bytes = b"", most: int = frames.MAX_BODY_BYTES
    ) -> frames.Frame:
        """Raises `SandboxError` if the worker dies or says that it is broken.

        `most` is the limit on the size of the reply's body.
        """
        try:
            self.write(frames.encode(header, body))
            reply = frames.decode(self.read, most)
        except (EOFError, OSError) as error:
            raise SandboxError(f"a worker died. {self.last_words()}".strip()) from error
        if "broken" in reply[0]:
            raise SandboxError(str(reply[0]["broken"]))
        return reply

    @abstractmethod
    def write(self, data: bytes) -> None: ...

    @abstractmethod
    def read(self, size: int) -> bytes:
        """Up to `size` bytes of its stdout; none once it has ended."""

    @abstractmethod
    def last_words(self) -> str:
        """The end of its stderr."""

    @abstractmethod
    def kill(self) -> None:
        """End it and all its processes. A blocked `read` returns."""

    @abstractmethod
    def close(self) -> None:
        """Kill it and release what it held."""
