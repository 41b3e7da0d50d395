"""The real child process, stopped in each way while TensorFlow is still loading."""

import os
import sys

import pytest

from models_registry import training_process
from models_registry.training_process import Problem, TrainingError, train_apart
from tests.support import eventually

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits")


@pytest.fixture
def children(monkeypatch):
    started, spawn = [], training_process._spawn
    monkeypatch.setattr(training_process, "_spawn", lambda: started.append(spawn()) or started[-1])
    return started


def problem_of(on_tick=lambda: None):
    with pytest.raises(TrainingError) as failure:
        train_apart(["um recibo", "um contrato"] * 20, [1, 2] * 20, {}, lambda _: None, on_tick)
    return failure.value.problem


def test_the_time_limit_ends_the_process(children, monkeypatch):
    monkeypatch.setattr(training_process, "TIME_LIMIT_SECONDS", 0.1)
    assert (problem_of(), children[0].returncode) == (Problem.TIME, -9)


def test_the_memory_limit_ends_the_process(monkeypatch):
    monkeypatch.setattr(training_process, "MEMORY_BYTES", 2**20)
    assert problem_of() == Problem.MEMORY


def test_a_killed_process_is_reported(children):
    assert problem_of(lambda: children[0].kill()) == Problem.KILLED


def test_an_error_in_a_callback_ends_the_process(children):
    with pytest.raises(ZeroDivisionError):
        problem_of(lambda: 1 / 0)
    assert children[0].returncode == -9


def test_the_process_gives_way_and_ends_when_its_parents_pipe_closes():
    with training_process._spawn() as child:
        child.stdin.write(b'{"texts": [], "labels": [], "settings": {}, "memory": 1e12}\n')
        child.stdin.flush()
        eventually(lambda: os.getpriority(os.PRIO_PROCESS, child.pid) >= 15)
        child.stdin.close()
        assert (child.stdout.read(), child.wait()) == (b"", 1)
