"""A pack's `metadata`: labels for people. Only `tokenBudget` affects a verdict."""

from typing import Any, Literal

from pydantic import Field

from arena_ls.pack.fields import AsTyped, Count, PackModel, Text


class GithubIssue(PackModel):
    """Where the task came from. Nothing is checked out or applied."""

    owner: Text | None = Field(None, description="The repository's owner.")
    repo: Text | None = Field(None, description="The repository's name.")
    issue_number: Count = Field(0, description="The issue's number.")
    number: Count | None = Field(None, description="Another name for `issueNumber`.")
    base_commit: AsTyped | None = Field(
        None, description="A label; see the top-level `baseCommit`."
    )
    test_commit: AsTyped | None = Field(None, description="A label; see `hiddenFiles`.")
    patch_path: Text | None = Field(None, description="A label; see `referenceSolution`.")


class AntiContamination(PackModel):
    """When the task was written. Expiry is not enforced."""

    rotation_id: Text = Field(description="The batch of tasks that this one belongs to.")
    created_at: Text = Field(description="When the task was written.")
    expires_at: Text | None = Field(None, description="When to retire the task.")
    source_timestamp: Text | None = Field(None, description="When its source became public.")


class DifficultyEvolution(PackModel):
    """The easier task that this one grew from."""

    generation: Count = Field(0, description="How often the task has been made harder.")
    predecessor_task_id: Text | None = Field(None, description="The earlier pack's id.")


class Metadata(PackModel):
    """Labels for people and catalogues."""

    source: Literal["official", "community"] = Field(description="A label; it grants no trust.")
    owner: Text = Field(description="Who maintains the pack.")
    lifecycle: Literal["core", "legacy", "experimental"] | None = Field(
        None, description="How settled the pack is."
    )
    difficulty: Literal["easy", "medium", "hard"] | None = Field(
        None, description="How hard the task is."
    )
    objective: Text | None = Field(None, description="What the task is meant to find out.")
    judge_rationale: Text | None = Field(None, description="Why these judges suit the task.")
    differentiator: Text | None = Field(None, description="What sets strong agents apart here.")
    repo_types: list[Text] = Field([], description="The kinds of repository that the pack suits.")
    dependencies: list[Text] = Field([], description="The tools that the pack needs.")
    tags: list[Text] = Field([], description="Free labels.")
    task_categories: list[Text] = Field([], description="Free labels for the kind of work.")
    token_budget: float | None = Field(
        None, gt=0, description="The budget for `token-efficiency` judges and for the score."
    )
    efficiency_target: float | None = Field(None, description="Has no effect.")
    fail_to_pass_tests: list[Text] = Field([], description="Has no effect: list them on a judge.")
    pass_to_pass_tests: list[Text] = Field([], description="Has no effect: list them on a judge.")
    interaction_model: Literal["single-turn", "multi-turn"] | None = Field(
        None, description="A label: an agent is always prompted once."
    )
    requirement_clarity: Literal["precise", "fuzzy", "ambiguous"] | None = Field(
        None, description="How exactly the prompt states the task."
    )
    github_issue: GithubIssue | None = Field(None, description="Where the task came from.")
    anti_contamination: AntiContamination | None = Field(
        None, description="When the task was written."
    )
    difficulty_evolution: DifficultyEvolution | None = Field(
        None, description="The easier task that this one grew from."
    )
    i18n: Any = Field(None, alias="i18n", description="Translations by locale. Never checked.")
    adhoc_repository_path: Text | None = Field(None, description="Has no effect.")
