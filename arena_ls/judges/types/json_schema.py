"""The `json-schema` judge."""

from typing import Any

from arena_ls.ecosystems.reports.paths import relative_path
from arena_ls.judges.commands.tidying import MAX_EVIDENCE
from arena_ls.judges.evaluation import Evaluation, FailedError
from arena_ls.judges.files.child import call_in_child
from arena_ls.judges.files.draft7 import validate
from arena_ls.judges.files.json_documents import line_of, parse_document, pointer_to
from arena_ls.judges.files.reading import read_bytes, read_expectation
from arena_ls.judges.protocol import JudgeContext
from arena_ls.pack.judges import JsonSchemaJudge
from arena_ls.results.records.evidence import Evidence
from arena_ls.text.phrases import counted


def evaluate(judge: JsonSchemaJudge, context: JudgeContext) -> Evaluation:
    schema = _schema(judge, context)
    content = read_bytes(context.root, judge.path)
    path = relative_path(context.root, judge.path) or judge.path
    problem, count, violations = call_in_child(
        f"the validation of {path}",
        context.launcher.cancellation,
        validate,
        *(schema, parse_document(content, path), MAX_EVIDENCE),
    )
    if problem:
        settled = judge.inline_schema is not None or context.is_protected(judge.schema_path or "")
        remedy = f"Correct the schema: {problem}" if settled else None
        raise FailedError(f"Expected a usable draft-07 schema, but {problem}", remedy=remedy)
    if not count:
        return Evaluation("passed", f"{path} is valid under the schema.")
    text = content.decode("utf-8")
    evidence = [
        Evidence(
            kind="value",
            message=f"{pointer_to(steps) or 'the root'}: {message}",
            path=path,
            line=line_of(text, steps),
        )
        for steps, message in violations
    ]
    return Evaluation(
        "failed",
        f"Expected {path} to be valid under the schema, but found {counted(count, 'violation')}; "
        f"at {evidence[0].message}",
        evidence,
    )


def _schema(judge: JsonSchemaJudge, context: JudgeContext) -> Any:
    if judge.inline_schema is not None:
        return judge.inline_schema
    if not judge.schema_path:
        raise FailedError("The judge has no schema.", remedy="Add `schema` or `schemaPath`.")
    return parse_document(
        read_expectation(context, judge.schema_path, "schemaPath"), judge.schema_path
    )
