"""The `engine` command: arguments in, a result or an error out. The work is in `commands/`."""

import atexit
import gc
import json
import os
import sys
import time
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, NoReturn, get_args

import click
from click import Choice, IntRange, argument, option
from click.exceptions import NoArgsIsHelpError

from engine.commands import Result
from engine.errors import EngineError
from engine.text import printable
from lns_model.recipe import Loss, Recipe, Where
from sandbox.errors import SandboxError
from solver_adapters.lns.effort import Effort

_INTERRUPTED = 130
# Until here the process has only computed, so its CPU time is its age.
_BEGAN = time.monotonic() - time.process_time()
_PATH = click.Path(path_type=Path, readable=False)

Command = Callable[..., Any]


def _seconds(text: str) -> float:
    if not 0 < (seconds := float(text)) <= 1e7:
        raise ValueError("expected seconds, above 0 and at most 10,000,000.")
    return seconds


def _duration(name: str, default: float, meaning: str) -> Callable[[Command], Command]:
    return option(name, type=_seconds, metavar="SECONDS", default=default, help=meaning)


def _shown(command: Callable[..., Result]) -> Callable[..., int]:
    @option("--json", "as_json", is_flag=True, help="Print one JSON object on stdout.")
    @wraps(command)
    def show(as_json: bool, **arguments: Any) -> int:
        result = command(**arguments)
        click.echo(json.dumps(result.data, allow_nan=False) if as_json else printable(result.text))
        return result.exit_code

    return show


_seed = option("--seed", type=IntRange(0), default=0, help="Of the random choices.")
_workers = option("--workers", type=IntRange(1, 1024), help="Default: one a core.")
_sandbox = option(
    "--sandbox", default="auto", help="Where scorers run: docker, process or a plug-in."
)
_overrides = option(
    "--set",
    "overrides",
    multiple=True,
    metavar="KEY=VALUE",
    help="Override a key, as in budget.candidates=50.",
)


@click.group(context_settings={"show_default": True})
def app() -> None:
    """Evolve MILP solver heuristics. Start with: engine init && engine run graph.yaml"""


@app.command()
@argument("graph", type=_PATH)
@option("--out", type=_PATH, help="The run's folder. Default: one under runs/.")
@_overrides
@_shown
def run(graph: Path, out: Path | None, overrides: tuple[str, ...]) -> Result:
    """Run a graph. The same command again resumes it.

    GRAPH is a graph file, such as the one from `engine init`.
    """
    from engine.commands.run import run

    return run(graph, out, overrides)


@app.command()
@argument("instances", required=False)
@option("--out", type=_PATH, default="graph.yaml", help="The file to write.")
@_shown
def init(instances: str | None, out: Path) -> Result:
    """Write a starter graph.

    INSTANCES is a folder or glob of .lp and .mps files, generate:FAMILY, or the folder of an
    OpenEvolve task.
    """
    from engine.commands.init import init

    return init(instances, out)


@app.command()
@argument("graph", type=_PATH, required=False)
@_overrides
@option("--mermaid", is_flag=True, help="Print only the drawing, for a Markdown page.")
@_shown
def check(graph: Path | None, overrides: tuple[str, ...], mermaid: bool) -> Result:
    """Check and draw a graph, estimate its calls and cost, and list what is installed."""
    from engine.commands.check import check

    if not graph and (overrides or mermaid):
        raise click.UsageError("--set and --mermaid need a graph.")
    return check(graph, overrides, mermaid)


@app.command()
@argument("run", type=_PATH)
@option("--out", type=_PATH, help="The file to write. Default: export.py in the run's folder.")
@_shown
def export(run: Path, out: Path | None) -> Result:
    """Write a run's winner as one file that plugs into your own PySCIPOpt model.

    RUN is the run's folder.
    """
    from engine.commands.export import export

    return export(run, out)


@app.command("eval")
@argument("instances", nargs=-1, required=True)
@option(
    "--scorer",
    multiple=True,
    required=True,
    help="A .py file, scip:NAME, shipped:NAME or baseline:NAME. May be repeated.",
)
@option("--solu", type=_PATH, help="A .solu file of optima, for the gaps.")
@option("--solutions", type=_PATH, help="A folder for the .sol files.")
@option("--lp", help="LP settings. Default: those the scorer names, or unscaled-steep.")
@_sandbox
@_workers
@option(
    "--scorer-seconds",
    type=click.FloatRange(0.01, 86_400),
    default=5,
    help="CPU time of a scorer in one dive.",
)
@_shown
def evaluate(
    instances: tuple[str, ...],
    scorer: tuple[str, ...],
    solu: Path | None,
    solutions: Path | None,
    lp: str | None,
    sandbox: str,
    workers: int | None,
    scorer_seconds: float,
) -> Result:
    """Make one root dive for each scorer and instance, and verify the solutions.

    INSTANCES are files, folders or globs.
    """
    from engine.commands.evaluate import evaluate
    from engine.settings import DiveLimits, SandboxSettings, available_cores

    where = SandboxSettings(backend=sandbox), workers or available_cores()
    limits = DiveLimits(scorer_seconds=scorer_seconds)
    return evaluate([*instances], [*scorer], solu, solutions, lp, *where, limits)


@app.command()
@argument("family")
@option("--count", type=IntRange(1, 100_000), default=20, help="How many.")
@option("--seed", type=IntRange(0), default=0, help="The same seed gives the same files.")
@option("--out", type=_PATH, help="Default: instances/FAMILY.")
@_shown
def generate(family: str, count: int, seed: int, out: Path | None) -> Result:
    """Write random instances of a benchmark family.

    FAMILY is setcover, cauctions, facilities or indset (each also -hard); loadbalance; or mvc, mis,
    ca or sc (each also -large).
    """
    from engine.commands.generate import generate

    return generate(family, count, seed, out)


@app.command()
@_sandbox
@option("--runtime", help="A Docker runtime, such as runsc.")
@_shown
def doctor(sandbox: str, runtime: str | None) -> Result:
    """Run hostile scorers on this machine, and check that each is contained."""
    from engine.commands.doctor import doctor
    from engine.settings import SandboxSettings

    if runtime and sandbox not in ("auto", "docker"):
        raise click.UsageError(f"--runtime is for Docker, and the sandbox is {sandbox}.")
    return doctor(SandboxSettings(backend=sandbox, runtime=runtime))


@app.group()
def lns() -> None:
    """Large neighbourhood search, and policies for it."""


@lns.command("solve")
@argument("model", type=_PATH)
@option(
    "--destroy",
    multiple=True,
    default=["auto"],
    help="auto, untrained, random, graph, lb, lb-relax, shipped:FAMILY, a policy's file or an "
    "evolved .py file. If repeated, a bandit shares out the time.",
)
@_duration("--time-limit", 60, "From the start of the process.")
@option("--output", type=_PATH, help="A .sol file for the best solution.")
@_seed
@_shown
def lns_solve(
    model: Path, destroy: tuple[str, ...], time_limit: float, output: Path | None, seed: int
) -> Result:
    """Find the best solution that one core can in the time.

    MODEL is an .lp or .mps file.
    """
    from engine.commands.lns_solve import solve

    return solve(model, [*destroy], _BEGAN, time_limit, output, seed)


@lns.command("collect")
@argument("instances")
@option("--out", type=_PATH, default="dataset", help="The dataset's folder.")
@option("--count", type=IntRange(1, 100_000), default=14, help="The most instances to use.")
@_duration("--seconds", Effort.seconds, "For each instance.")
@_duration("--expert-seconds", Effort.expert_seconds, "For each step of the expert.")
@option("--radius", type=IntRange(1), help="Default: 5% of the integer variables.")
@option("--whole", is_flag=True, help="Branch locally on the whole problem, as the paper does.")
@_workers
@_seed
@_shown
def lns_collect(
    instances: str, out: Path, count: int, workers: int | None, seed: int, **effort: Any
) -> Result:
    """Collect good and bad neighbourhoods to learn from. The same command again resumes.

    INSTANCES is a folder, a glob or generate:FAMILY.
    """
    from engine.commands.lns_collect import collect
    from engine.settings import available_cores

    return collect(instances, count, out, Effort(**effort), seed, workers or available_cores())


@lns.command("train")
@argument("dataset", type=_PATH)
@option("--out", type=_PATH, default="policy", help="A folder for the policy and its checkpoint.")
@option(
    "--loss",
    type=Choice(get_args(Loss)),
    default=Recipe.loss,
    help="Two forms of InfoNCE, or IL-LNS's.",
)
@option("--epochs", type=IntRange(1, 10_000), default=Recipe.epochs, help="Over the dataset.")
@option("--batch", type=IntRange(1, 4096), default=Recipe.batch, help="States in a step.")
@option(
    "--where",
    type=Choice(get_args(Where)),
    default="auto",
    help="auto is docker if it works, else local.",
)
@_seed
@_shown
def lns_train(dataset: Path, out: Path, where: Where, **recipe: Any) -> Result:
    """Train a policy. The same command again resumes, also with more epochs.

    DATASET is a folder from `engine lns collect`.
    """
    from engine.commands.lns_train import train

    return train(dataset, out, Recipe(**recipe), where)


def main() -> NoReturn:
    # The host's sums are small, and idle BLAS threads would spin on the workers' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Collecting among the imported modules, while they load and at the end, costs half a second.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        sys.exit(app.main(prog_name="engine", standalone_mode=False))
    except NoArgsIsHelpError as group:
        click.echo(group.format_message())
        sys.exit(0)
    except click.ClickException as error:
        _fail(f"{error.format_message()} See `engine --help`.", error.exit_code)
    except click.Abort:
        _fail("interrupted. A run resumes with the same command.", _INTERRUPTED)
    except EngineError as error:
        _fail(str(error), error.exit_code)
    except (SandboxError, OSError) as error:
        _fail(str(error), EngineError.exit_code)


def _fail(message: str, code: int) -> NoReturn:
    click.echo(f"engine: {printable(message)}", err=True)
    if "--json" in sys.argv:
        click.echo(json.dumps({"error": message}))
    sys.exit(code)
