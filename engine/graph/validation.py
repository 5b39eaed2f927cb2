"""Check a part of a graph file against its model, and word the fault."""

import re
from typing import Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError

from engine.errors import InputError, unknown
from engine.graph import wiring
from engine.graph.source import GraphError, Location, Source
from engine.scoring.instances import GENERATE, family_of

Model = TypeVar("Model", bound=BaseModel)


def instances_at(source: Source, instances: str, *section: str) -> str:
    at = ("task", *section, "instances")
    if not instances.startswith(GENERATE):
        return source.resolve(at, instances)
    try:
        return GENERATE + family_of(instances)
    except InputError as error:
        raise GraphError(at, str(error)) from error


def check_name(at: Location) -> None:
    if at[-1] in (wiring.START, wiring.END) or not re.fullmatch(r"[^\W_][\w-]*", str(at[-1])):
        raise GraphError(at, "a node's name is letters, digits, _ and -, and not start or end")


def validated(model: type[Model], data: Any, at: Location) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A misspelt key also makes the right one go missing; the misspelling explains both.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    location = fault["loc"]
    match fault["type"]:
        case "extra_forbidden":
            section: Any = model
            for key in location[:-1]:
                if get_origin(section) is not dict:
                    section = section.model_fields[key].annotation
                else:
                    section = get_args(section)[1]
                if get_origin(section) is not dict:
                    section = (get_args(section) or [section])[0]
            message = unknown("key", location[-1], section.model_fields)
        case "literal_error":
            message = unknown("value", fault["input"], re.findall("'(.*?)'", fault["msg"]))
        case "missing":
            message = "this key is required"
        case "model_type":
            message = f"expected keys and values, found {fault['input']!r:.60}"
        case "value_error":
            message = fault["msg"].removeprefix("Value error, ")
        case "string_pattern_mismatch" if "packages" in location:
            message = "expected a package, such as scipy or scipy>=1.14, with no space in it"
        case "string_pattern_mismatch":  # Not quoted: it may hold a password.
            message = "expected a URL such as http://localhost:11434/v1, with no password in it"
        case _:
            message = (
                f"{fault['msg'].replace('Input should', 'should')}, found {fault['input']!r:.60}"
            )
    raise GraphError((*at, *location), message)
