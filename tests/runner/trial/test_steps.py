"""A failed step is a value that callers read, and that is worded in one place."""

import pickle

import pytest

from arena_ls.pack.model import Step
from arena_ls.runner.trial.steps import SetupError, run_setup
from tests.support.launchers import make_launcher


def failure_of(folder, command, **keys):
    step = Step.model_validate({"label": "Install", "command": command, **keys})
    return run_setup([step], make_launcher(folder))


@pytest.mark.posix
def test_a_failed_step_keeps_its_status_and_output_across_processes(tmp_path):
    failure = failure_of(tmp_path, "sh -c 'echo hunter2; exit 3'")
    assert (failure.ending, failure.exit_code, failure.output) == ("exited", 3, "  hunter2")
    sent = SetupError("task", failure.redacted(lambda text: text.replace("hunter2", "***")))
    error = pickle.loads(pickle.dumps(sent))
    assert error.failure == sent.failure
    assert str(error) == (
        "task cannot run: its setup step “Install” (sh -c 'echo ***; exit 3') "
        "exited with status 3:\n  ***"
    )


def test_a_timeout_is_told_with_or_without_advice(tmp_path):
    failure = failure_of(tmp_path, "sleep 30", timeoutMs=50)
    assert failure.ending == "timed-out"
    assert failure.describe().endswith("within 50 ms (raise its timeoutMs).")
    assert failure.describe(advice=False).endswith("within 50 ms.")
