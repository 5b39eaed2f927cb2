"""Progress on stderr: a live line on a terminal, and plain lines anywhere else."""

import os
import time
from typing import Any, Self, TextIO

from engine.text import printable

_QUIET_SECONDS = 10


class _LiveLine:
    """Rich is loaded only for a terminal, since a search counts its start-up time."""

    def __init__(self, file: TextIO) -> None:
        from rich.console import Console

        self.status = Console(file=file, soft_wrap=True).status("")
        self.status.start()

    def plain(self, text: str) -> Any:
        from rich.text import Text

        return Text(printable(text))


class Progress:
    """A context manager. Any thread may call `note`."""

    def __init__(self) -> None:
        # A descriptor of our own: number 2 is redirected while SCIP reads a file.
        self._file = os.fdopen(os.dup(2), "w", buffering=1, errors="backslashreplace")
        self._live = _LiveLine(self._file) if self._file.isatty() else None
        self._topic: object = None
        self._printed_at = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._live.status.stop()
        self._file.close()

    def note(self, text: str) -> None:
        """A line that stays."""
        if self._live:
            self._live.status.console.print(self._live.plain(text))
        else:
            self._file.write(f"{printable(text)}\n")

    def status(self, text: str, topic: object = None) -> None:
        """The present state. With no terminal, it is printed for a new topic and now and then."""
        topic = text if topic is None else topic
        if self._live:
            self._live.status.update(self._live.plain(text))
        elif topic != self._topic or time.monotonic() - self._printed_at > _QUIET_SECONDS:
            self._topic, self._printed_at = topic, time.monotonic()
            self.note(text)
