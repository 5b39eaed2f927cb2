import gzip

import pytest

from solver_adapters import reading
from solver_adapters.optima import parse_optima
from solver_adapters.problem import require_milp
from solver_adapters.reading import InstanceError, read_model, read_text

MODEL = b"maximize\n obj: 2 x\nsubject to\n c: x <= 4.5\ngeneral\n x\nend\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m.lp", MODEL),
        ("m.lp", MODEL.removesuffix(b"end\n")),
        ("M.LP.GZ", gzip.compress(MODEL, mtime=0)),
        ("modèle 1.lp", b"\xef\xbb\xbf" + MODEL.replace(b"\n", b"\r\n")),
    ],
    ids=["plain", "no End", "zipped", "from Windows"],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content)
    model = read_model(read_text(path), reading.name_and_format(path)[1])
    model.optimize()
    assert model.getObjVal() == 8


def test_a_syntax_error_names_its_line():
    with pytest.raises(InstanceError, match="line 4"):
        read_model(MODEL.replace(b"4.5", b"oops"), "lp")


def test_a_cut_archive_is_refused(tmp_path):
    (path := tmp_path / "m.lp.gz").write_bytes(gzip.compress(MODEL)[:-12])
    with pytest.raises(InstanceError, match="ended before"):
        read_text(path)


def test_the_size_limit_counts_unzipped_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_INSTANCE_BYTES", 1000)
    (path := tmp_path / "m.lp.gz").write_bytes(gzip.compress(bytes(1001)))
    with pytest.raises(InstanceError, match="limit"):
        read_text(path)


def test_optima_as_people_write_them():
    text = "# note\n\n=opt= a 1e-3\n=OPT=\tmy café.mps.gz\t-2\n=best= c +3.\n=inf= d\n=unkn= e\n"
    assert parse_optima(text) == {"a": 0.001, "my café": -2, "c": 3}


def test_an_empty_list_of_optima_is_refused():
    with pytest.raises(ValueError, match="no optimum"):
        parse_optima("")


@pytest.mark.parametrize("line", ["=opt= b 1,5", "=opt= b", "b 2", "=opt= b nan", "=opt= a 2"])
def test_a_doubtful_optimum_names_its_line(line):
    with pytest.raises(ValueError, match="line 2"):
        parse_optima(f"=opt= a 1\n{line}")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (MODEL.replace(b"maximize", b"Maximise"), "found 'Maximise'"),
        (MODEL.removesuffix(b"general\n x\nend\n"), "no End line"),
        (MODEL.replace(b" x", b" \xe9"), "not UTF-8"),
    ],
    ids=["misspelt", "cut", "Latin-1 names"],
)
def test_a_file_that_scip_would_misread_is_refused(text, cause):
    with pytest.raises(InstanceError, match=cause):
        require_milp(read_model(text, "lp"))


def test_comments_may_stand_around_a_model():
    assert read_model(b"\\ caf\xe9\n\n" + MODEL + b"\\ the end\n", "lp").getNVars() == 1
