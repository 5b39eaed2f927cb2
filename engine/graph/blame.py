"""A plug-in can raise or return anything. The error says whose fault it is."""

from collections.abc import Iterator
from contextlib import contextmanager
from traceback import extract_tb

from agents.providers.base import ProviderError
from engine.errors import EngineError
from sandbox.errors import SandboxError


class BudgetSpent(Exception):
    """What is left of the tokens or dollars might not pay for another reply."""


class _Breach(Exception):
    pass


def expect(kept: bool, rule: str) -> None:
    """Inside `blamed`."""
    if not kept:
        raise _Breach(rule)


@contextmanager
def blamed(kind: str, plugin: object, node: str, *passing: type[Exception]) -> Iterator[None]:
    """The engine's own errors pass through a plug-in, as do `passing`."""
    name = (plugin if isinstance(plugin, type) else type(plugin)).__name__
    who = f"{kind} {name}" + f" at node {node}" * bool(node)
    passing += BudgetSpent, ProviderError, EngineError, SandboxError
    try:
        yield
    except passing:
        raise
    except _Breach as breach:
        raise EngineError(f"{who} {breach}") from None
    except Exception as error:
        place = extract_tb(error.__traceback__)[-1]
        raise EngineError(
            f"{who} raised {error!r} in {place.filename}, line {place.lineno}. "
            "Once that is mended, the same command resumes the run."
        ) from error
