"""Removes secrets from a record's words, and leaves the names by which it is filed and scored.

A password can be an ordinary word, such as `postgres`, that is also in a task's or a test's id.
"""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from arena_ls.agents.secrets import Redactor, secret_values
from arena_ls.execution.launcher import Launcher
from arena_ls.execution.process.command import Command
from arena_ls.pack.model import Pack
from arena_ls.results.records.evidence import Judgement, JudgeResult, Record
from arena_ls.results.records.run import Trial

AnyRecord = TypeVar("AnyRecord", bound=Record)
AnyJudgement = TypeVar("AnyJudgement", bound=Judgement)


def pack_secrets(pack: Pack, launcher: Launcher) -> Redactor:
    """For the host's secrets that any of the pack's steps, services and judges gets."""
    commands = (*pack.setup_commands, *pack.services, *pack.judges, *pack.teardown_commands)
    names = [name for each in commands for name in getattr(each, "env_allow_list", ())]
    return Redactor(secret_values(launcher.environment(Command([], pass_env=names, network=True))))


def clean_judgement(judgement: AnyJudgement, redactor: Redactor) -> AnyJudgement:
    if not redactor.values:
        return judgement
    judges = [
        _clean(result, redactor, "message", "remedy").model_copy(
            update={"evidence": [_clean(e, redactor, "message", "detail") for e in result.evidence]}
        )
        for result in judgement.judges
    ]
    failures = list(map(redactor.text, judgement.teardown_failures))
    lines = [_clean(line, redactor, "text", "reason") for line in judgement.suspicious_lines]
    return judgement.model_copy(
        update={"judges": judges, "teardown_failures": failures, "suspicious_lines": lines}
    )


def clean_trial(trial: Trial, secrets: Iterable[str], baseline: Sequence[JudgeResult]) -> Trial:
    redactor = Redactor(secrets)
    if not redactor.values:
        return trial
    trial = clean_judgement(_clean(trial, redactor, "message", "model", "upstream_fetch"), redactor)
    known = "\n".join(test for result in baseline for test in result.tests or ())
    new = Redactor(value for value in redactor.values if value not in known)
    judges = [
        result.model_copy(update={"tests": {new.text(k): v for k, v in result.tests.items()}})
        if result.tests
        else result
        for result in trial.judges
    ]
    return trial.model_copy(update={"judges": judges})


def _clean(record: AnyRecord, redactor: Redactor, *fields: str) -> AnyRecord:
    texts = {field: getattr(record, field) for field in fields}
    return record.model_copy(update={k: redactor.text(text) for k, text in texts.items() if text})
