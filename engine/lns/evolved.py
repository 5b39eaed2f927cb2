"""An evolved destroy score in a search on the host. Its code runs only in the jail."""

import sys
from functools import cache
from pathlib import Path

import numpy as np

from engine.errors import EngineError, InputError
from engine.lns.policies import read_policy
from engine.scoring.signature import DESTROY, read_scorer
from lns_model.policy import Policy
from lns_model.recipe import POLICY
from sandbox.errors import Misconduct
from sandbox.jail import Cell, Function, Jail, Limits
from solver_adapters.destroy_features import POLICY_FEATURE
from solver_adapters.dive import Floats, Table

_LIMITS = Limits(cpu_seconds=5, memory_mb=2048)
"""For scoring all variables once."""


class Evolved:
    """A ranker."""

    def __init__(self, path: Path) -> None:
        if sys.platform != "linux":
            raise InputError(f"{path}: an evolved score needs Linux, for the jail")
        self._path = path
        try:
            source = DESTROY.pure(read_scorer(path))
        except Misconduct as refusal:
            raise InputError(f"{path}: {refusal}") from refusal
        self.features = DESTROY.members(source)[DESTROY.function]
        self.policy = policy_beside(path, self.features)
        self._function = Function(source, DESTROY.function, DESTROY.row(self.features), None)

    def __call__(self, rows: Table) -> Floats:
        try:
            with Cell(_jail(), self._function, _LIMITS) as cell:
                scores = np.frombuffer(cell(rows.tobytes()))
            if np.isnan(scores).any():
                raise Misconduct("nan", "it returned NaN as a score")
        except Misconduct as failure:
            raise EngineError(f"{self._path}: {failure.status}: {failure}") from failure
        return scores[None]


def policy_beside(scorer: Path, features: tuple[str, ...]) -> Policy | None:
    if POLICY_FEATURE not in features:
        return None
    if not (path := scorer.with_name(POLICY)).is_file():
        raise InputError(f"{scorer} reads a policy, so it needs its run's {POLICY} beside it")
    return read_policy(path)


_jail = cache(Jail)
"""Its process ends with ours."""
