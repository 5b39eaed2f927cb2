"""The parts of a whole program that may change: those between EVOLVE-BLOCK lines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Self

_MARKER = re.compile(r"\W*EVOLVE-BLOCK-(START|END)\b")


@dataclass(frozen=True)
class Marked:
    """A text with no marker is one block."""

    fixed: tuple[str, ...]
    """What lies before, between and after the blocks, with the markers."""
    blocks: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        """Raises `ValueError` unless the markers are in pairs."""
        parts: list[list[str]] = [[]]
        for number, line in enumerate(text.splitlines(keepends=True), 1):
            marker, inside = _MARKER.match(line), len(parts) % 2 == 0
            if marker and (marker[1] == "END") != inside:
                raise ValueError(f"line {number}: EVOLVE-BLOCK-{marker[1]} is out of place")
            parts += [[]] if marker and inside else []
            parts[-1].append(line)
            parts += [[]] if marker and not inside else []
        if len(parts) % 2 == 0:
            raise ValueError("an EVOLVE-BLOCK-START has no EVOLVE-BLOCK-END")
        texts = tuple(map("".join, parts))
        return cls(texts[::2], texts[1::2]) if len(texts) > 1 else cls(("", ""), texts)

    def filled(self, blocks: Sequence[str]) -> str:
        ended = (block if block.endswith("\n") or not block else f"{block}\n" for block in blocks)
        return "".join(chain.from_iterable(zip_longest(self.fixed, ended, fillvalue="")))
