"""Fathom evolves MILP solver heuristics. Plug-ins import what they need from here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from agents.program import Brief as Brief
    from agents.program import Program as Program
    from agents.role import Role as Role
    from agents.role import RoleContext as RoleContext
    from engine.candidate import Candidate as Candidate
    from engine.graph.steps import PopulationStep as PopulationStep
    from engine.graph.steps import StepContext as StepContext

# Loaded on first use, so that `engine --help` and the worker start quickly.
_HOMES = {
    "Brief": "agents.program",
    "Program": "agents.program",
    "Role": "agents.role",
    "RoleContext": "agents.role",
    "Candidate": "engine.candidate",
    "PopulationStep": "engine.graph.steps",
    "StepContext": "engine.graph.steps",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'engine' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
