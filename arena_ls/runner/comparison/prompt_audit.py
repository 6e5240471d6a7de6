"""Records with a run whether its prompts gave the agents a fair chance."""

from collections.abc import Sequence

from arena_ls.ecosystems.code.parser import HAS_PARSER, UNCHECKED
from arena_ls.pack.drafts import is_draft
from arena_ls.pack.model import Pack
from arena_ls.repository.fairness.expectation import unstated
from arena_ls.repository.fairness.reading import task_expectations
from arena_ls.repository.patches.diffs import readable_path
from arena_ls.repository.task import Task
from arena_ls.results.caveats.audit import prompt_caveats
from arena_ls.results.records.audit import UnstatedExpectation
from arena_ls.results.records.run import TaskRecord
from arena_ls.runner.events import Notice, Observer


def audit_prompts(
    records: Sequence[TaskRecord], tasks: Sequence[Task], observer: Observer
) -> list[TaskRecord]:
    """What is unstated is said before anything is spent, so that the user can still cancel."""
    if not HAS_PARSER and any(task.pack.hidden_files for task in tasks):
        observer.tell(Notice(UNCHECKED))
    audited = [
        with_prompt_audit(record, task, task.pack)
        for record, task in zip(records, tasks, strict=True)
    ]
    for record in audited:
        if record.unstated_expectations:
            caveat = next(prompt_caveats(record))
            observer.tell(Notice(f"{record.task}: {caveat.message}", code=caveat.code))
    return audited


def with_prompt_audit(record: TaskRecord, task: Task, asked: Pack) -> TaskRecord:
    """`asked` is the pack whose title and prompt the agents see."""
    missing = [
        UnstatedExpectation(
            description=each.description, path=readable_path(each.path), line=each.line
        )
        for each in unstated(task_expectations(task), f"{asked.title}\n{asked.prompt}")
    ]
    draft = is_draft(asked.prompt, asked.drafted_prompt)
    return record.model_copy(update={"unstated_expectations": missing, "draft_prompt": draft})
