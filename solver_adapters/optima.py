"""Known optima, from files in MIPLIB's `.solu` format."""

import math
import re

_WITH_VALUE = {"=opt=", "=best="}
_WITHOUT = {"=inf=", "=unkn=", "=unbd=", "=feas=", "=bestdual="}
_LINE = re.compile(r"(=\w+=)\s+(.+)")
_EXTENSION = re.compile(r"\.(lp|mps)(\.gz)?$", re.IGNORECASE)


def parse_optima(text: str) -> dict[str, float]:
    """Instance name to optimal or best known objective. A `ValueError` names the bad line."""
    optima: dict[str, float] = {}
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line or line.startswith("#"):
            continue
        match = _LINE.fullmatch(line)
        if match and match[1].lower() in _WITHOUT:
            continue
        entry = _entry(match[2]) if match and match[1].lower() in _WITH_VALUE else None
        if entry is None:
            raise ValueError(f"line {number}: expected '=opt= NAME NUMBER', found {line[:80]!r}")
        name, value = entry
        if optima.setdefault(name, value) != value:
            raise ValueError(f"line {number}: {name} was already given as {optima[name]}")
    if not optima:
        raise ValueError("it gives no optimum")
    return optima


def _entry(text: str) -> tuple[str, float] | None:
    try:
        name, number = text.rsplit(maxsplit=1)
        value = float(number)
    except ValueError:
        return None
    return (_EXTENSION.sub("", name), value) if math.isfinite(value) else None
