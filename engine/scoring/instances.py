"""Find instance files, and share them out among train, validation and test."""

import glob
import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from operator import itemgetter
from pathlib import Path
from random import Random
from typing import Self

from engine.errors import InputError, unknown
from engine.settings import Split
from solver_adapters import reading
from solver_adapters.generators import FAMILIES, write_instance
from solver_adapters.optima import parse_optima
from solver_adapters.problem import require_milp
from solver_adapters.reading import InstanceError

GENERATE = "generate:"
SPLITS = ("train", "validation", "test")
TUNING = "tuning"
MAX_OPTIMA_BYTES = 50_000_000


@dataclass(frozen=True)
class Instance:
    """Two are equal if their text is."""

    digest: str
    name: str = field(compare=False)
    file_format: str = field(compare=False)
    path: Path = field(compare=False)
    family: str = field(default="", compare=False)

    @classmethod
    def open(cls, path: Path, check: bool) -> Self:
        """With `check`, have SCIP read it now. Raises `InstanceError`."""
        name, file_format = reading.name_and_format(path)
        text = reading.read_text(path)
        if check:
            require_milp(reading.read_model(text, file_format))
        return cls(_digest(text), name, file_format, path)

    def read(self) -> bytes:
        with suppress(InstanceError):
            if _digest(text := reading.read_text(self.path)) == self.digest:
                return text
        raise InputError(f"{self.path} has changed or gone while it was in use")


def find_files(pattern: str) -> list[Path]:
    """The instance files that a file name, a folder or a glob stands for."""
    path = Path(os.path.expanduser(pattern))
    if path.is_file():
        if not reading.is_instance(path):
            raise InputError(f"{pattern}: {reading.NAME_RULE}")
        return [path]
    found = path.iterdir() if path.is_dir() else map(Path, glob.glob(str(path), recursive=True))
    files = sorted(file for file in found if reading.is_instance(file) and not file.is_dir())
    if not files:
        exists = path.is_dir() or glob.has_magic(path.name)
        reason = "no .lp or .mps file is there" if exists else "no such file or folder"
        raise InputError(f"{pattern}: {reason}")
    return files


def split_families(
    sources: dict[str, tuple[str, Split]], seed: int, workspace: Path, note: Callable[[str], None]
) -> dict[str, list[Instance]]:
    """The families' splits, interleaved so that the start of each is a fair sample."""
    placed: dict[str, list[tuple[float, Instance]]] = {split: [] for split in (*SPLITS, TUNING)}
    seen: set[Instance] = set()
    for family, (source, sizes) in sources.items():
        for split, members in split_instances(source, sizes, seed, workspace, note).items():
            if twice := [member for member in members if member in seen]:
                raise InputError(f"{twice[0].path} is in {family} and in another family")
            seen.update(members)
            placed[split] += (
                (n / len(members), replace(member, family=family))
                for n, member in enumerate(members)
            )
    return {s: [i for _, i in sorted(pairs, key=itemgetter(0))] for s, pairs in placed.items()}


def split_instances(
    source: str, sizes: Split, seed: int, workspace: Path, note: Callable[[str], None]
) -> dict[str, list[Instance]]:
    """No instance is in two splits. Unusable files are left out, and `note` is told why."""
    if source.startswith(GENERATE):
        return _generate(family_of(source), sizes.model_dump(), seed, workspace)
    wanted: dict[str, int] = sizes.model_dump(include=set(SPLITS))
    seen: set[Instance] = set()

    def usable(pattern: str) -> Iterator[Instance]:
        files = find_files(pattern)
        Random(seed).shuffle(files)
        return _distinct(files, seen, note)

    if all((Path(source) / split).is_dir() for split in SPLITS):
        streams = {split: usable(str(Path(source) / split)) for split in SPLITS}
        splits = {split: list(islice(streams[split], wanted[split])) for split in SPLITS}
        rest = streams["train"]
    else:
        rest = usable(source)
        splits = _share_out(list(islice(rest, sum(wanted.values()))), wanted)
    if not all(splits.values()):
        raise InputError(
            f"{source}: {len(seen)} usable instances, but train, validation and test need one each"
        )
    return splits | {TUNING: list(islice(rest, sizes.tuning))}


def family_of(source: str) -> str:
    family = source.removeprefix(GENERATE).strip()
    if family not in FAMILIES:
        raise InputError(unknown("family", family, FAMILIES))
    return family


def read_optima(path: Path) -> dict[str, float]:
    try:
        if path.stat().st_size > MAX_OPTIMA_BYTES:
            raise ValueError("larger than the limit of 50 MB")
        return parse_optima(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', error)}") from error


def require_distinct_names(files: Iterable[Path], why: str) -> None:
    first: dict[str, Path] = {}
    for file in files:
        if not (other := first.setdefault(reading.name_and_format(file)[0], file)).samefile(file):
            raise InputError(f"{other} and {file} have the same name, so {why}")


def _generate(
    family: str, wanted: dict[str, int], seed: int, workspace: Path
) -> dict[str, list[Instance]]:
    return {
        split: [
            Instance.open(write_instance(family, f"{split}{seed}", n, workspace / split), False)
            for n in range(count)
        ]
        for split, count in wanted.items()
    }


def _distinct(
    files: list[Path], seen: set[Instance], note: Callable[[str], None]
) -> Iterator[Instance]:
    for file in files:
        try:
            instance = Instance.open(file, check=True)
        except InstanceError as error:
            note(f"Leaving out {file}: {error}")
            continue
        if instance in seen:
            note(f"Leaving out {file}: it is a copy of another instance")
        else:
            seen.add(instance)
            yield instance


def _share_out(instances: list[Instance], wanted: dict[str, int]) -> dict[str, list[Instance]]:
    """One each, then each instance goes to the split that is furthest from full."""
    splits: dict[str, list[Instance]] = {split: [] for split in wanted}
    for instance in instances:
        emptiest = min(splits, key=lambda split: len(splits[split]) / wanted[split])
        splits[emptiest].append(instance)
    return splits


def _digest(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()[:32]
