import io
import os
import signal
import struct
import threading
from array import array

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sandbox import frames, inmate
from sandbox.errors import Misconduct, SandboxError
from sandbox.jail import Cell, Function, Jail, Limits, read_answer
from tests.support.command import eventually


@pytest.fixture
def jail():
    opened = Jail()
    yield opened
    opened.close()


def cell_of(jail, source, seconds=5.0):
    return Cell(jail, Function(source, "f", "=d", 1), Limits(seconds, 256))


def doubles(*values):
    return array("d", values).tobytes()


def test_a_message_larger_than_the_pipe_is_answered_whole(jail):
    with cell_of(jail, "def f(x): return [2 * x]") as cell:
        assert cell(doubles(*range(100_000))) == doubles(*range(0, 200_000, 2))


def test_an_error_names_its_line(jail):
    with (
        cell_of(jail, "def f(x):\n    return [1 / x]") as cell,
        pytest.raises(Misconduct, match=r"ZeroDivisionError.*line 2"),
    ):
        cell(doubles(0))


def test_time_without_the_processor_does_not_count(jail):
    with cell_of(jail, "def f(x): return [x]", seconds=0.2) as cell:
        cell(doubles(1))
        os.kill(cell._pid, signal.SIGSTOP)
        threading.Timer(1.5, os.kill, [cell._pid, signal.SIGCONT]).start()
        assert cell(doubles(2)) == doubles(2)


def test_a_kill_from_outside_is_not_the_candidates_fault(jail):
    with cell_of(jail, "def f(x): return [x]") as cell:
        cell(doubles(1))
        os.kill(cell._pid, signal.SIGKILL)
        with pytest.raises(SandboxError, match="from outside"):
            cell(doubles(1))


def test_the_process_holds_nothing_and_ends_with_its_cell(jail):
    with cell_of(jail, "def f(x): return [x]") as cell:
        cell(doubles(1))
        process = psutil.Process(cell._pid)
        assert process.environ() == {"PYTHONHASHSEED": "0"}
        assert process.num_fds() == 4
    assert eventually(lambda: not process.is_running())


heads = st.builds(inmate.HEAD.pack, st.integers(0, 8), st.sampled_from([0, 8, 16, 501, 2**32 - 1]))


@given(st.binary(max_size=8) | heads, st.binary(max_size=600))
def test_any_bytes_on_the_pipe_give_an_answer_or_a_status(head, rest):
    pipe = io.BytesIO(head + rest)
    try:
        outcome = len(read_answer(pipe.read, 16))
    except Misconduct as failure:
        outcome = failure.status
    except EOFError:
        outcome = "cut short"
    assert outcome in (16, "cut short", "protocol", *inmate.KINDS[1:])
    assert pipe.tell() <= inmate.HEAD.size + inmate.MAX_MESSAGE_BYTES


@given(st.binary(max_size=200) | st.sampled_from([b"[" * 100_000, b"{}", b"1"]), st.booleans())
def test_any_bytes_from_a_worker_give_a_frame_or_a_sandbox_error(data, sized):
    stream = io.BytesIO(struct.pack("<II", len(data), 0) + data if sized else data)
    try:
        header, _ = frames.decode(stream.read)
    except (SandboxError, EOFError):
        header = {}
    assert isinstance(header, dict)


@given(st.dictionaries(st.text(), st.text() | st.integers()), st.binary())
def test_frames_survive_arriving_in_pieces(header, body):
    stream = io.BytesIO(frames.encode(header, body))
    assert frames.decode(lambda size: stream.read(min(size, 3))) == (header, body)
