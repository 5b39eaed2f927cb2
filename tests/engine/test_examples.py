"""The examples for diving. Those of custom tasks are in `test_custom.py`."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(engine, auctions, name, *overrides, **options):
    settings = f"task.instances={auctions}", "task.lp=scip", "budget.candidates=12", *overrides
    words = [word for setting in settings for word in ("--set", setting)]
    summary = engine(
        "run", EXAMPLES / name / "graph.yaml", "--out", "out", "--json", *words, **options
    )
    assert (summary["candidates"], summary["failures"]) == (12, {})
    return summary


@pytest.mark.parametrize(
    ("name", "node"), [("prompt-role", "contrarian"), ("python-role", "shorten")]
)
def test_a_role_of_ones_own_writes_offspring(engine, auctions, name, node):
    run(engine, auctions, name, "sandbox.backend=process")
    assert engine.stored(f"SELECT count(*) FROM replies WHERE node = 'child.{node}'") == [(4,)]


def test_the_package_installs_runs_and_passes_its_contract_tests(engine, auctions):
    package, site = EXAMPLES / "plugin-package", engine.folder / "site"
    install = "-m pip install --quiet --no-index --no-deps --no-build-isolation --target".split()
    subprocess.run([sys.executable, *install, site, package], check=True)
    environment = os.environ | {"PYTHONPATH": str(site)}
    assert run(engine, auctions, "plugin-package", env=environment)["sandbox"] == "nice"
    tests = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", package / "tests"]
    done = subprocess.run(tests, env=environment, capture_output=True, text=True)
    assert "4 passed" in done.stdout, done.stdout
