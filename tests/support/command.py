"""Run `engine` as a user does."""

import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import psutil

GRAPH = """\
task:
  instances: {instances}
  split: {{train: 2, validation: 2, test: 2}}
  lp: unscaled-steep
budget:
  candidates: 12
sandbox:
  backend: process
chains:
  fresh:
    nodes: {{write: generator, score: evaluate, fix: repair}}
    edges: [start -> write -> score, {{from: score, invalid: fix, valid: end}}, fix -> score]
  child:
    nodes: {{cross: crossover, mutate: mutation, score: evaluate}}
    edges: [start -> cross -> mutate -> score -> end]
nodes:
  seed: {{chain: fresh, count: 4}}
  breed: {{chain: child, count: 4}}
  survive: {{step: elitist, size: 4}}
edges:
  - start -> seed -> survive
  - {{from: survive, budget_left: breed, else: end}}
  - breed -> survive
"""


class Engine:
    def __init__(self, folder, instances):
        self.folder = folder
        self.graph = folder / "graph.yaml"
        self.graph.write_text(GRAPH.format(instances=json.dumps(str(instances))))
        self._started = []

    def start(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        command = [sys.executable, "-m", "engine", *map(str, arguments)]
        self._started.append(subprocess.Popen(command, cwd=self.folder, text=True, **options))
        return self._started[-1]

    def __call__(self, *arguments, code=0, **options):
        process = self.start(*arguments, **options)
        self.stdout, self.stderr = process.communicate(timeout=300)
        assert process.returncode == code, self.stderr
        assert "Traceback" not in self.stderr, self.stderr
        return json.loads(self.stdout, parse_constant=int) if "--json" in arguments else self.stdout

    def run(self, *overrides, out="out", **options):
        return self(*run_arguments(*overrides, out=out), **options)

    def stored(self, query, out="out"):
        with closing(sqlite3.connect(self.folder / out / "run.sqlite")) as db, db:
            return db.execute(query).fetchall()

    def close(self):
        for process in self._started:
            with process:
                process.kill()


def run_arguments(*overrides, out="out"):
    settings = [word for override in overrides for word in ("--set", override)]
    return ["run", "graph.yaml", "--out", out, "--json", *settings]


def result(summary):
    """A summary without what tells where and how it was run."""
    return {k: value for k, value in summary.items() if k not in ("folder", "sandbox", "graph")}


def eventually(condition):
    """The limit only keeps a failing test from hanging."""
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return value


def running(processes):
    alive = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                alive.append(process)
    return alive
