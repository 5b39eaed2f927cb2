"""One module for each command. `cli.py` imports one only when its command is run."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Result:
    """What a command has to say, to a program and to a person."""

    data: dict[str, Any]
    text: str
    exit_code: int = 0


def table(header: tuple[str, ...], rows: list[tuple[str, ...]], names: int = 1) -> str:
    """Plain text that survives a pipe. The first `names` columns are aligned to the left."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if i < names else cell.rjust(width)
            for i, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in (header, *rows)
    )
