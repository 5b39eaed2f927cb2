"""Progress on stderr: a live line on a terminal, and plain lines anywhere else."""

import os
import time
from typing import Self

from rich.console import Console
from rich.text import Text

from engine.text import printable

_QUIET_SECONDS = 10


class Progress:
    """A context manager. Any thread may call `note`."""

    def __init__(self) -> None:
        # A descriptor of our own: number 2 is redirected while SCIP reads a file.
        self._file = os.fdopen(os.dup(2), "w", errors="backslashreplace")
        self._console = Console(file=self._file, soft_wrap=True)
        self._live = self._console.status("") if self._file.isatty() else None
        self._topic: object = None
        self._printed_at = 0.0

    def __enter__(self) -> Self:
        if self._live:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._live.stop()
        self._file.close()

    def note(self, text: str) -> None:
        """A line that stays."""
        self._console.print(Text(printable(text)))

    def status(self, text: str, topic: object = None) -> None:
        """The present state. With no terminal, it is printed for a new topic and now and then."""
        topic = text if topic is None else topic
        if self._live:
            self._live.update(Text(printable(text)))
        elif topic != self._topic or time.monotonic() - self._printed_at > _QUIET_SECONDS:
            self._topic, self._printed_at = topic, time.monotonic()
            self.note(text)
