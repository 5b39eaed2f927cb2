"""Variation of a whole program in any language: its decimal constants move."""

import re
from random import Random

from agents.markers import Marked
from agents.program import Program

_DECIMAL = re.compile(r"(?<![\w.])\d+\.\d+(?:e-?\d+)?(?![\w.])")
_WHOLE = re.compile(r"(?<![\w.])[1-9]\d{1,8}(?![\w.])")


def nudged(program: Program, rng: Random) -> Program:
    """Whole numbers move only if there is no decimal. With neither, it stays as it is."""
    marked = Marked.parse(program.code)
    text = "".join(marked.blocks)
    pattern = _DECIMAL if _DECIMAL.search(text) else _WHOLE
    count = len(pattern.findall(text))
    chosen = set(rng.sample(range(count), min(count, rng.randint(1, 3))))
    places, changes = iter(range(count)), []

    def moved(number: re.Match[str]) -> str:
        if next(places) not in chosen:
            return number[0]
        value = (float(number[0]) or 0.1) * rng.lognormvariate(0, rng.choice((0.1, 0.5)))
        text = repr(float(f"{value:.4g}")) if pattern is _DECIMAL else str(round(value))
        changes.append(f"{number[0]} to {text}")
        return text

    code = marked.filled([pattern.sub(moved, block) for block in marked.blocks])
    return Program(code, f"Changes {', '.join(changes)}.")
