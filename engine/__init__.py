"""Fathom evolves MILP solver heuristics. Plug-ins import what they need from here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from agents.program import Brief as Brief
    from agents.program import Program as Program
    from agents.providers.base import LLMSettings as LLMSettings
    from agents.providers.base import PassingFault as PassingFault
    from agents.providers.base import Provider as Provider
    from agents.providers.base import ProviderError as ProviderError
    from agents.providers.base import Reply as Reply
    from agents.providers.base import Request as Request
    from agents.providers.base import SetupError as SetupError
    from agents.role import Rejected as Rejected
    from agents.role import Role as Role
    from agents.role import RoleContext as RoleContext
    from engine.candidate import Candidate as Candidate
    from engine.candidate import Evaluation as Evaluation
    from engine.graph.parents import ParentPool as ParentPool
    from engine.graph.steps import ChainContext as ChainContext
    from engine.graph.steps import ChainStep as ChainStep
    from engine.graph.steps import PopulationStep as PopulationStep
    from engine.graph.steps import Router as Router
    from engine.graph.steps import StepContext as StepContext
    from engine.scoring.backends import Backend as Backend
    from engine.testing import check_backend as check_backend
    from engine.testing import check_provider as check_provider
    from engine.testing import check_role as check_role
    from engine.testing import check_step as check_step
    from sandbox.backend import Worker as Worker
    from sandbox.errors import Misconduct as Misconduct
    from sandbox.errors import SandboxError as SandboxError
    from sandbox.process import CommandWorker as CommandWorker
    from sandbox.process import python_command as python_command

# Loaded on first use, so that `engine --help` and the worker start quickly.
_NAMES = {
    "agents.program": "Brief Program",
    "agents.providers.base": (
        "LLMSettings PassingFault Provider ProviderError Reply Request SetupError"
    ),
    "agents.role": "Rejected Role RoleContext",
    "engine.candidate": "Candidate Evaluation",
    "engine.graph.parents": "ParentPool",
    "engine.graph.steps": "ChainContext ChainStep PopulationStep Router StepContext",
    "engine.scoring.backends": "Backend",
    "engine.testing": "check_backend check_provider check_role check_step",
    "sandbox.backend": "Worker",
    "sandbox.errors": "Misconduct SandboxError",
    "sandbox.process": "CommandWorker python_command",
}
_HOMES = {name: home for home, names in _NAMES.items() for name in names.split()}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'engine' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
