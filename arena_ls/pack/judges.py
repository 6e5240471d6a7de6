"""The fifteen judge types, as a pack writes them. Docstrings and descriptions are user docs."""

from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from arena_ls.pack.fields import (
    CommandLine,
    CommandSettings,
    Count,
    Glob,
    PackModel,
    Pointer,
    Positive,
    Regex,
    RegexFlags,
    TestId,
    Text,
    WorkspaceFolder,
    WorkspacePath,
)

TestFormat = Literal["auto", "pytest", "junit", "jest", "vitest", "tap", "go"]
LintFormat = Literal["auto", "eslint", "biome", "ruff", "sarif"]
BuildTool = Literal[
    "auto", "cargo", "go", "make", "gradle", "maven", "pnpm", "yarn", "npm", "python"
]

_FLAGS = "JavaScript regex flags, from `gimsuy`."
_REPORT_FILE = "The report that the command writes, from the workspace root. Default: stdout."


class BaseJudge(PackModel):
    """What every judge has. A loaded pack has filled in `id` and `critical`."""

    label: Text = Field(description="What the judge checks, in words for a report.")
    id: Text = Field("", description="A name unique in the pack. Default: `<pack id>-<n>`.")
    critical: bool = Field(
        False,
        description="Whether failing this judge fails the trial. Where no judge says `true`, "
        "every judge is critical unless it says `false`. Otherwise only `test-result`, "
        "`json-schema` and `compilation` are critical by default.",
    )
    weight: float = Field(1, gt=0, description="This judge's share among judges of its kind.")


class RunningJudge(CommandSettings, BaseJudge):
    """A judge that starts a program."""

    timeout_ms: Positive | None = Field(
        None, description="The judge fails after this long. Default: 5 minutes."
    )
    network: bool = Field(False, description="Let the command reach the network in the sandbox.")


class CommandJudge(RunningJudge):
    """Runs a command, and passes when it exits with status 0. Its output is not examined."""

    type: Literal["command"] = "command"
    command: CommandLine = Field(description="Split by POSIX quoting, and run with no shell.")


class TestResultJudge(RunningJudge):
    """Runs a test suite, and passes when tests ran, none failed and the exit status agrees."""

    type: Literal["test-result"] = "test-result"
    command: CommandLine = Field(description="Runs the tests. pytest needs no report settings.")
    format: TestFormat = Field("auto", description="The kind of test report.")
    report_file: WorkspacePath | None = Field(None, description=_REPORT_FILE)
    pass_on_no_tests: bool = Field(False, description="Pass when the report holds no test.")


class LintCheckJudge(RunningJudge):
    """Runs a linter, and passes when it exits 0 with no errors and few enough warnings."""

    type: Literal["lint-check"] = "lint-check"
    command: CommandLine = Field(description="Runs the linter with JSON or SARIF output.")
    format: LintFormat = Field("auto", description="The kind of lint report.")
    report_file: WorkspacePath | None = Field(None, description=_REPORT_FILE)
    max_warnings: Count = Field(0, description="How many warnings still pass.")


class CompilationJudge(RunningJudge):
    """Builds the project, and passes when the build exits with status 0."""

    type: Literal["compilation"] = "compilation"
    command: CommandLine | None = Field(None, description="The build command. It beats `tool`.")
    tool: BuildTool = Field("auto", description="The build tool; `auto` goes by the root's files.")
    build_args: list[Text] = Field([], description="Arguments added to the build command.")


class PatchValidationJudge(RunningJudge):
    """Runs a test suite, and passes when every listed test ran and passed."""

    type: Literal["patch-validation"] = "patch-validation"
    test_suite: CommandLine = Field(description="The command that runs the tests.")
    command: Text | None = Field(None, description="Ignored: this judge runs `testSuite`.")
    format: TestFormat = Field("auto", description="The kind of test report.")
    report_file: WorkspacePath | None = Field(None, description=_REPORT_FILE)
    fail_to_pass_tests: list[TestId] = Field(
        [], description="Tests that fail before the fix and must pass after it: ids or globs."
    )
    min_fail_to_pass_tests: int = Field(
        0,
        ge=0,
        description="How many tests `failToPassTests` must find. Without it, a glob does not "
        "miss a test that could not run before the fix and that a patch switches off.",
    )
    pass_to_pass_tests: list[TestId] = Field(
        [], description="Tests that pass before the fix and must go on passing: ids or globs."
    )
    other_tests_still_pass: bool = Field(
        False,
        description="Beside the listed tests, every test that passes on the untouched snapshot "
        "must still run and pass, even one in a file that the agent may edit.",
    )
    exempt_tests: list[TestId] = Field(
        [], description="Unlisted tests that may fail or go away, such as flaky ones: ids or globs."
    )


class FileExistsJudge(BaseJudge):
    """Passes when a file is at the path. A directory does not count."""

    type: Literal["file-exists"] = "file-exists"
    path: WorkspacePath = Field(description="The file, from the workspace root.")


class DirectoryExistsJudge(BaseJudge):
    """Passes when a directory is at the path. An agent's empty folder is not in its patch."""

    type: Literal["directory-exists"] = "directory-exists"
    path: WorkspaceFolder = Field(description="The directory, from the workspace root.")


class FileContainsJudge(BaseJudge):
    """Passes when a file holds a piece of text, or a match of a JavaScript regex."""

    type: Literal["file-contains"] = "file-contains"
    path: WorkspacePath = Field(description="The file to search, from the workspace root.")
    pattern: Text = Field(max_length=1000, description="The text to find; case matters.")
    regex: bool = Field(False, description="Read `pattern` as a JavaScript regex.")
    flags: RegexFlags = Field("", description=f"{_FLAGS} They act only with `regex: true`.")


class RegexMatchJudge(BaseJudge):
    """Counts a JavaScript regex's matches in a file, and passes when the count is in bounds."""

    type: Literal["regex-match"] = "regex-match"
    path: WorkspacePath = Field(description="The file to search, from the workspace root.")
    pattern: Regex = Field(max_length=2000, description="A JavaScript regex, without slashes.")
    flags: RegexFlags = Field("", description=_FLAGS)
    should_not_match: bool = Field(False, description="Demand no match, and ignore the bounds.")
    min_matches: Count = Field(1, description="The fewest matches that pass.")
    max_matches: Count | None = Field(None, description="The most that pass; 0 means no limit.")


class GlobJudge(BaseJudge):
    """Counts the files that match a glob, and passes when the count is in bounds."""

    type: Literal["glob"] = "glob"
    pattern: Glob = Field(description="A glob over whole paths from the workspace root.")
    min_matches: Count = Field(1, description="The fewest files that pass.")
    max_matches: Count | None = Field(
        None, description="The most files that pass. For none, set both bounds to 0."
    )


class FileCountJudge(BaseJudge):
    """Counts the files that match a glob, and passes when `equals`, `min` and `max` all hold."""

    needs_one_of = ("equals", "min", "max")

    type: Literal["file-count"] = "file-count"
    pattern: Glob = Field(description="A glob over whole paths from the workspace root.")
    equals: Count | None = Field(None, description="The exact number of files.")
    min: Count | None = Field(None, description="The fewest files that pass.")
    max: Count | None = Field(None, description="The most files that pass.")


class JsonValueJudge(BaseJudge):
    """Passes when the value at a JSON pointer equals the expected one."""

    type: Literal["json-value"] = "json-value"
    path: WorkspacePath = Field(description="The JSON file, from the workspace root.")
    pointer: Pointer = Field(description="An RFC 6901 pointer, such as `/scripts/test`.")
    expected: Any = Field(description="Any value. Key order is irrelevant; list order matters.")


class JsonSchemaJudge(BaseJudge):
    """Passes when a JSON file is valid under a draft-07 schema. No `$ref` is fetched."""

    needs_one_of = ("schemaPath", "schema")

    type: Literal["json-schema"] = "json-schema"
    path: WorkspacePath = Field(description="The JSON file, from the workspace root.")
    inline_schema: dict[str, Any] | None = Field(
        None, alias="schema", description="The schema itself. It beats `schemaPath`."
    )
    schema_path: WorkspacePath | None = Field(
        None, description="A schema file in the repository. The agent's edits to it are ignored."
    )


class SnapshotJudge(BaseJudge):
    """Passes when a file's text equals a stored snapshot, CRLF and LF being the same."""

    type: Literal["snapshot"] = "snapshot"
    path: WorkspacePath = Field(description="The file to compare, from the workspace root.")
    snapshot_path: WorkspacePath = Field(
        description="The expected text. The agent's edits to it are ignored."
    )


class TokenEfficiencyJudge(BaseJudge):
    """Passes when the agent's tokens fit a budget. Skipped without a budget or a token count."""

    type: Literal["token-efficiency"] = "token-efficiency"
    token_budget: Positive | None = Field(
        None, description="The most tokens that pass. `metadata.tokenBudget` beats it."
    )


AnyJudge = (
    CommandJudge
    | TestResultJudge
    | LintCheckJudge
    | CompilationJudge
    | PatchValidationJudge
    | FileExistsJudge
    | DirectoryExistsJudge
    | FileContainsJudge
    | RegexMatchJudge
    | GlobJudge
    | FileCountJudge
    | JsonValueJudge
    | JsonSchemaJudge
    | SnapshotJudge
    | TokenEfficiencyJudge
)
Judge = Annotated[AnyJudge, Field(discriminator="type")]

JUDGE_TYPES: dict[str, type[BaseJudge]] = {
    model.model_fields["type"].default: model for model in get_args(AnyJudge)
}
CRITICAL_BY_DEFAULT = frozenset({"test-result", "json-schema", "compilation"})


def command_line(judge: AnyJudge) -> str | None:
    """The command that the pack spells out for this judge, if there is one."""
    if isinstance(judge, PatchValidationJudge):
        return judge.test_suite
    return judge.command if isinstance(judge, RunningJudge) else None
