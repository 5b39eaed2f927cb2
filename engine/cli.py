"""The `engine` command: arguments in, a result or an error out. The work is in `commands/`."""

import json
import os
import sys
import time
from enum import StrEnum
from pathlib import Path
from typing import Annotated, NoReturn

import typer
from typer import Argument, Option

from engine.commands import Result
from engine.errors import EngineError
from engine.text import printable
from lns_model.recipe import Loss, Recipe, Where
from sandbox.errors import SandboxError
from solver_adapters.lns.effort import Effort

_INTERRUPTED = 130
# Until here the process has only computed, so its CPU time is its age.
_BEGAN = time.monotonic() - time.process_time()

app = typer.Typer(
    help="Evolve MILP solver heuristics. Start with: engine init && engine run graph.yaml",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
lns = typer.Typer(help="Large neighbourhood search, and policies for it.", rich_markup_mode=None)
app.add_typer(lns, name="lns")

AsJson = Annotated[bool, Option("--json", help="Print one JSON object on stdout.")]
Seed = Annotated[int, Option(min=0, help="Of the random choices.")]
Workers = Annotated[int | None, Option(min=1, max=1024, help="Default: one a core.")]


class Backend(StrEnum):
    auto = "auto"
    docker = "docker"
    process = "process"


def _seconds(text: str) -> float:
    if not 0 < (seconds := float(text)) <= 1e7:
        raise typer.BadParameter("expected seconds, above 0 and at most 10,000,000.")
    return seconds


@app.command()
def run(
    graph: Annotated[Path, Argument(help="A graph file, such as the one from `engine init`.")],
    out: Annotated[Path | None, Option(help="The run's folder. Default: one under runs/.")] = None,
    overrides: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Override a key, as in budget.candidates=50."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run a graph. The same command again resumes it."""
    from engine.commands.run import run

    _show(run(graph, out, overrides or []), as_json)


@app.command()
def init(
    instances: Annotated[
        str | None, Argument(help="A folder or glob of .lp and .mps files, or generate:FAMILY.")
    ] = None,
    out: Annotated[Path, Option(help="The file to write.")] = Path("graph.yaml"),
    as_json: AsJson = False,
) -> None:
    """Write a starter graph."""
    from engine.commands.init import init

    _show(init(instances, out), as_json)


@app.command("eval")
def evaluate(
    instances: Annotated[list[str], Argument(help="Files, folders or globs.")],
    scorer: Annotated[
        list[str],
        Option(help="A .py file, scip:NAME, shipped:NAME or baseline:NAME. May be repeated."),
    ],
    solu: Annotated[Path | None, Option(help="A .solu file of optima, for the gaps.")] = None,
    solutions: Annotated[Path | None, Option(help="A folder for the .sol files.")] = None,
    lp: Annotated[
        str | None, Option(help="LP settings. Default: those the scorer names, or unscaled-steep.")
    ] = None,
    sandbox: Annotated[Backend, Option(help="Where scorers run.")] = Backend.auto,
    workers: Workers = None,
    scorer_seconds: Annotated[
        float, Option(min=0.01, max=86_400, help="CPU time of a scorer in one dive.")
    ] = 5,
    as_json: AsJson = False,
) -> None:
    """Make one root dive for each scorer and instance, and verify the solutions."""
    from engine.commands.evaluate import evaluate
    from engine.settings import DiveLimits, SandboxSettings, available_cores

    where = SandboxSettings(backend=sandbox.value), workers or available_cores()
    limits = DiveLimits(scorer_seconds=scorer_seconds)
    _show(evaluate(instances, scorer, solu, solutions, lp, *where, limits), as_json)


@app.command()
def generate(
    family: Annotated[
        str,
        Argument(
            help="setcover, cauctions, facilities, indset (each also -hard); loadbalance; "
            "mvc, mis, ca, sc (each also -large)."
        ),
    ],
    count: Annotated[int, Option(min=1, max=100_000, help="How many.")] = 20,
    seed: Annotated[int, Option(min=0, help="The same seed gives the same files.")] = 0,
    out: Annotated[Path | None, Option(help="Default: instances/FAMILY.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write random instances of a benchmark family."""
    from engine.commands.generate import generate

    _show(generate(family, count, seed, out), as_json)


@app.command()
def doctor(
    sandbox: Annotated[Backend, Option(help="The backend to test.")] = Backend.auto,
    runtime: Annotated[str | None, Option(help="A Docker runtime, such as runsc.")] = None,
    as_json: AsJson = False,
) -> None:
    """Run hostile scorers on this machine, and check that each is contained."""
    from engine.commands.doctor import doctor
    from engine.settings import SandboxSettings

    if runtime and sandbox is Backend.process:
        raise typer.BadParameter("--runtime is for Docker, and the sandbox is process.")
    result = doctor(SandboxSettings(backend=sandbox.value, runtime=runtime))
    _show(result, as_json)
    raise typer.Exit(0 if result.data["passed"] else 1)


@lns.command("solve")
def lns_solve(
    model: Annotated[Path, Argument(help="An .lp or .mps file.")],
    destroy: Annotated[
        list[str] | None,
        Option(
            help="auto (the default), untrained, random, graph, lb, lb-relax, shipped:FAMILY "
            "or a policy's file. If repeated, a bandit shares out the time."
        ),
    ] = None,
    time_limit: Annotated[
        float, Option(parser=_seconds, metavar="SECONDS", help="From the start of the process.")
    ] = 60,
    output: Annotated[Path | None, Option(help="A .sol file for the best solution.")] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Find the best solution that one core can in the time."""
    from engine.commands.lns_solve import solve

    _show(solve(model, destroy or ["auto"], _BEGAN, time_limit, output, seed), as_json)


@lns.command("collect")
def lns_collect(
    instances: Annotated[str, Argument(help="A folder, a glob or generate:FAMILY.")],
    out: Annotated[Path, Option(help="The dataset's folder.")] = Path("dataset"),
    count: Annotated[int, Option(min=1, max=100_000, help="The most instances to use.")] = 14,
    seconds: Annotated[
        float, Option(parser=_seconds, metavar="SECONDS", help="For each instance.")
    ] = Effort.seconds,
    expert_seconds: Annotated[
        float, Option(parser=_seconds, metavar="SECONDS", help="For each step of the expert.")
    ] = Effort.expert_seconds,
    radius: Annotated[
        int | None, Option(min=1, help="Of local branching. Default: 5% of the integer variables.")
    ] = None,
    whole: Annotated[
        bool, Option("--whole", help="Branch locally on the whole problem, as the paper does.")
    ] = False,
    workers: Workers = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Collect good and bad neighbourhoods to learn from. The same command again resumes."""
    from engine.commands.lns_collect import collect
    from engine.settings import available_cores

    effort = Effort(seconds, expert_seconds, radius, whole)
    _show(collect(instances, count, out, effort, seed, workers or available_cores()), as_json)


@lns.command("train")
def lns_train(
    dataset: Annotated[Path, Argument(help="A folder from `engine lns collect`.")],
    out: Annotated[Path, Option(help="A folder for the policy and its checkpoint.")] = Path(
        "policy"
    ),
    loss: Annotated[Loss, Option(help="Two forms of InfoNCE, or IL-LNS's.")] = Recipe.loss,
    epochs: Annotated[
        int, Option(min=1, max=10_000, help="Passes over the dataset.")
    ] = Recipe.epochs,
    batch: Annotated[
        int, Option(min=1, max=4096, help="States of one instance in a step.")
    ] = Recipe.batch,
    where: Annotated[Where, Option(help="auto is docker if it works, else local.")] = "auto",
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Train a policy. The same command again resumes, also with more epochs."""
    from engine.commands.lns_train import train

    _show(train(dataset, out, Recipe(loss, epochs, batch, seed), where), as_json)


def main() -> NoReturn:
    # The host's sums are small, and idle BLAS threads would spin on the workers' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        code = app(sys.argv[1:] or ["--help"], standalone_mode=False)
    except typer.TyperException as error:
        _fail(f"{error.format_message()} See `engine --help`.", error.exit_code)
    except EngineError as error:
        _fail(str(error), error.exit_code)
    except (SandboxError, OSError) as error:
        _fail(str(error), EngineError.exit_code)
    if code == _INTERRUPTED:
        _fail("interrupted. A run resumes with the same command.", _INTERRUPTED)
    sys.exit(code)


def _show(result: Result, as_json: bool) -> None:
    typer.echo(json.dumps(result.data, allow_nan=False) if as_json else printable(result.text))


def _fail(message: str, code: int) -> NoReturn:
    typer.echo(f"engine: {printable(message)}", err=True)
    if "--json" in sys.argv:
        typer.echo(json.dumps({"error": message}))
    sys.exit(code)
