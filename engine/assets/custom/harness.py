"""Calls one function of one file, in a container, and leaves what it returns as JSON.

    python harness.py evaluate|grade|produce FILE ARGUMENT FUNCTION...

The first FUNCTION that the file defines is called.
"""

import importlib.util
import json
import os
import sys
import traceback
import types
from dataclasses import dataclass, field

_ARTIFACT_CHARACTERS = 20_000


@dataclass
class EvaluationResult:
    metrics: dict
    artifacts: dict = field(default_factory=dict)

    @classmethod
    def from_dict(cls, metrics):
        return cls(metrics)

    def to_dict(self):
        return self.metrics

    def has_artifacts(self):
        return bool(self.artifacts)


def stand_in_for_openevolve():
    if not importlib.util.find_spec("openevolve"):
        package, module = map(types.ModuleType, ("openevolve", "openevolve.evaluation_result"))
        module.EvaluationResult, package.evaluation_result = EvaluationResult, module
        sys.modules.update({package.__name__: package, module.__name__: module})


def loaded(path):
    sys.path[0] = os.getcwd()
    name = os.path.splitext(os.path.basename(path))[0]
    specification = importlib.util.spec_from_file_location(name, os.path.abspath(path))
    sys.modules[name] = module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module


def listed(value):
    """NumPy's arrays and numbers."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"a {type(value).__name__} cannot be passed on as JSON")
    return value.tolist()


def text(value):
    value = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return value[:_ARTIFACT_CHARACTERS]


def judged(result, module, function):
    metrics = getattr(result, "metrics", result)
    if not isinstance(metrics, dict):
        sys.exit(f"{function} returned {metrics!r:.80}, and not a dict of metrics")
    plain = {str(k): v.tolist() if hasattr(v, "tolist") else v for k, v in metrics.items()}
    return {
        "metrics": {
            k: v if isinstance(v, int | float) else text(v or "") for k, v in plain.items()
        },
        "artifacts": {str(k): text(v) for k, v in getattr(result, "artifacts", {}).items()},
        "called": function,
        "functions": [name for name in dir(module) if name.startswith("evaluate")],
    }


def main(job, path, argument, *functions):
    stand_in_for_openevolve()
    module = loaded(path)
    if not (name := next((name for name in functions if hasattr(module, name)), None)):
        sys.exit(f"there is no function named {functions[-1]}")
    if job == "produce":
        return json.dumps(getattr(module, name)(), default=listed, allow_nan=False)
    if job == "grade":
        with open(argument, "rb") as file:
            result = getattr(module, name)(json.load(file))
    else:
        result = getattr(module, name)(os.path.abspath(argument))
    return json.dumps(judged(result, module, name))


if __name__ == "__main__":
    try:
        answer = main(*sys.argv[1:])
    except Exception as error:
        ours = [f for f in traceback.extract_tb(error.__traceback__) if f.filename != __file__]
        lines = [*traceback.format_list(ours[-3:]), *traceback.format_exception_only(error)]
        print("".join(lines).replace(os.getcwd() + os.sep, ""), flush=True)
        os._exit(1)
    with open(os.environ["RESULT"], "w") as file:
        file.write(answer)
    os._exit(0)  # A thread that the program has left must not hold up the result.
