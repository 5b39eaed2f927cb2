import gzip
import shutil

import pytest

from engine.errors import InputError
from engine.scoring.instances import split_instances
from engine.settings import Split


def split(source, workspace=None, note=print, seed=0, **sizes):
    return split_instances(str(source), Split(**sizes), seed, workspace, note)


def test_no_instance_is_in_two_splits_even_as_a_copy(auctions, tmp_path):
    folder = shutil.copytree(auctions, tmp_path / "my modèles [1]")
    (folder / "again.LP.gz").write_bytes(gzip.compress((folder / "auction0.lp").read_bytes()))
    (folder / "README.md").write_text("Our models")
    (folder / "broken.mps").write_text("not a model")
    notes = []
    members = [i for part in split(folder, note=notes.append).values() for i in part]
    assert len(members) == len(set(members)) == 6
    assert sorted("broken.mps" in note for note in notes) == [False, True]


def test_three_instances_are_enough_and_two_are_not(auctions):
    assert [len(part) for part in split(auctions / "*[012].lp").values()] == [1, 1, 1, 0]
    with pytest.raises(InputError, match="2 usable instances"):
        split(auctions / "*[01].lp")


def test_the_users_own_split_is_kept(auctions, tmp_path):
    for number, name in enumerate(("train", "validation", "test")):
        (tmp_path / name).mkdir()
        shutil.copy(auctions / f"auction{number}.lp", tmp_path / name)
    assert [[i.name for i in part] for part in split(tmp_path).values()] == [
        ["auction0"],
        ["auction1"],
        ["auction2"],
        [],
    ]


def test_generated_splits_are_disjoint(tmp_path):
    splits = split("generate:cauctions", tmp_path, train=2, validation=1, test=2)
    assert len({instance for part in splits.values() for instance in part}) == 5
