"""`engine doctor`."""

from dataclasses import asdict
from importlib.metadata import packages_distributions

from engine.commands import Result, table
from engine.progress import Progress
from engine.scoring.selfcheck import Check, self_check
from engine.settings import SandboxSettings

_OUR_PACKAGES = ("agents", "engine", "sandbox", "solver_adapters")


def doctor(settings: SandboxSettings) -> Result:
    with Progress() as progress:
        progress.status("Running hostile scorers")
        backend, checks = self_check(settings, progress.note)
    checks.append(Check("package names", "", 0.0, _name_clash()))
    failed = sum(check.fault is not None for check in checks)
    rows: list[tuple[str, ...]] = [
        (c.name, f"FAILED: {c.fault}" if c.fault else "ok", c.status, f"{c.seconds:.2f}")
        for c in checks
    ]
    closing = f"{len(checks) - failed} of {len(checks)} checks passed on the {backend} backend."
    return Result(
        {"passed": not failed, "sandbox": backend, "checks": list(map(asdict, checks))},
        f"{table(('check', 'result', 'ended as', 'seconds'), rows, names=3)}\n\n{closing}",
        exit_code=int(failed > 0),
    )


def _name_clash() -> str | None:
    """`openai-agents`, for one, also installs a package named `agents`."""
    owners = packages_distributions()
    for package in _OUR_PACKAGES:
        if others := set(owners.get(package, ())) - {"fathom-engine"}:
            return f"{min(others)} also installs {package}; give Fathom a venv of its own"
    return None
