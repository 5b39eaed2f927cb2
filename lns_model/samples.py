"""A dataset: a folder with one `.npz` file for each instance. It holds no pickle and no feature."""

import io
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Self
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from lns_model.files import UnusableFile, require_format, write_whole
from lns_model.graph import Milp

FORMAT = 1
SUFFIX = ".npz"
VALIDATION = "validation"
"""A folder of this name in a dataset is held out of training."""
MAX_BYTES = 4 << 30
_VECTORS = ("costs", "lower", "upper", "integer", "lhs", "rhs")


@dataclass(frozen=True)
class State:
    """An action is a mask of the variables, packed to bits. The best positive is first."""

    window: NDArray[np.float32]
    positives: NDArray[np.uint8]
    negatives: NDArray[np.uint8]

    @classmethod
    def of(
        cls,
        window: Sequence[NDArray[np.float64]],
        *actions: Sequence[NDArray[np.intp]],
    ) -> Self:
        everything = np.arange(len(window[0]))
        masks = ([np.isin(everything, action) for action in kind] for kind in actions)
        return cls(np.array(window, np.float32), *(np.packbits(mask, axis=1) for mask in masks))


@dataclass(frozen=True)
class Samples:
    milp: Milp
    states: list[State]

    def save(self, path: Path) -> None:
        matrix, buffer = self.milp.matrix, io.BytesIO()
        actions = [kind for state in self.states for kind in (state.positives, state.negatives)]
        nothing = np.zeros((0, (matrix.shape[1] + 7) // 8), np.uint8)
        np.savez_compressed(
            buffer,
            format=FORMAT,
            **{name: getattr(self.milp, name) for name in _VECTORS},
            data=matrix.data,
            indices=matrix.indices,
            indptr=matrix.indptr,
            windows=np.array([state.window for state in self.states]),
            actions=np.concatenate([nothing, *actions]),
            starts=np.cumsum([0, *map(len, actions)]),
        )
        write_whole(path, buffer.getvalue())

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                    raise UnusableFile(f"{path} is larger than the limit of 4 GB, unzipped")
            with np.load(path, allow_pickle=False) as file:
                require_format(path, file["format"], FORMAT)
                vectors = {name: file[name] for name in _VECTORS}
                shape = len(vectors["lhs"]), len(vectors["costs"])
                matrix = csr_array((file["data"], file["indices"], file["indptr"]), shape)
                matrix.check_format()
                actions = file["actions"]
                kinds = [actions[a:b] for a, b in pairwise(file["starts"])]
                parts = zip(file["windows"], kinds[::2], kinds[1::2], strict=True)
                return cls(Milp(matrix=matrix, **vectors), [State(*part) for part in parts])
        except UnusableFile:
            raise
        except (OSError, BadZipFile, zlib.error, KeyError, ValueError) as error:
            raise UnusableFile(f"{path} is not a file of samples: {error}") from error


def dataset_files(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"[!.]*{SUFFIX}"))
