"""A run folder from somebody else is data, and the user's own files are safe from it."""

import shutil

import pytest

from tests.support.command import Engine
from tests.support.scorers import scorer


@pytest.fixture(scope="module")
def finished(tmp_path_factory, auctions):
    command = Engine(tmp_path_factory.mktemp("finished"), auctions)
    command.run()
    return command.folder / "out"


@pytest.fixture
def out(engine, finished):
    return shutil.copytree(finished, engine.folder / "out")


def test_planted_code_is_neither_run_on_the_host_nor_written_out(engine, out):
    marker, before = engine.folder / "marker", (out / "best.py").read_text()
    planted = f'open("{marker}", "w")\n{scorer()}'
    engine.stored(f"UPDATE candidates SET value = json_set(value, '$.code', '{planted}')")
    assert "impure" in engine.run(code=2)["error"]
    assert not marker.exists()
    assert (out / "best.py").read_text() == before


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 2", "has format 2"),
        ("CREATE TRIGGER t AFTER INSERT ON facts BEGIN DELETE FROM dives; END", "altered"),
        ("UPDATE candidates SET value = '{\"id\": []}'", "damaged"),
        ('UPDATE dives SET value = \'{"status": "solved", "objective": NaN}\'', "damaged"),
    ],
)
def test_an_altered_or_newer_store_is_refused(engine, out, statement, message):
    assert engine.stored("PRAGMA user_version") == [(1,)]
    engine.stored(statement)
    assert message in engine.run(code=2)["error"]


def test_a_file_that_is_no_store_is_left_as_it_is(engine, out):
    (out / "run.sqlite").write_text("my notes " * 100)
    assert "not a database" in engine.run(code=2)["error"]
    assert (out / "run.sqlite").read_text() == "my notes " * 100


@pytest.mark.parametrize(("name", "code"), [("best.py", 0), ("run.sqlite-wal", 2)])
def test_a_link_leads_no_write_outside(engine, out, name, code):
    (precious := engine.folder / "precious").write_text("mine")
    (out / name).unlink(missing_ok=True)
    (out / name).symlink_to(precious)
    engine.run(code=code)
    assert precious.read_text() == "mine"


def test_the_users_own_best_py_is_not_overwritten(engine):
    (engine.folder / "best.py").write_text("mine")
    assert "not from a run" in engine.run(out=".", code=2)["error"]
    assert (engine.folder / "best.py").read_text() == "mine"
