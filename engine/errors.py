"""The two ways in which a command fails."""

from collections.abc import Iterable
from difflib import get_close_matches


class EngineError(Exception):
    """The work could not be finished."""

    exit_code = 1


class InputError(EngineError):
    """Something that the user gave is wrong."""

    exit_code = 2


def unknown(what: str, name: object, known: Iterable[str]) -> str:
    """A message that points to the nearest valid name, or lists them all."""
    choices = sorted(known)
    if nearest := get_close_matches(str(name), choices, n=1):
        return f"unknown {what} {name!r}; did you mean {nearest[0]!r}?"
    return f"unknown {what} {name!r}; choose from: {', '.join(choices) or 'none'}"
