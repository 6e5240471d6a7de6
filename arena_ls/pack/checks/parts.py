"""Reading one judge, or all of a pack but its judges. Each part is checked on its own."""

from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from pydantic import ValidationError

from arena_ls.pack.checks import keys
from arena_ls.pack.checks.consistency import check_judge_consistency, check_pack_consistency
from arena_ls.pack.checks.dialects import check_dialects
from arena_ls.pack.checks.structure import Structure, check_structure
from arena_ls.pack.checks.value_errors import INVALID_VALUE, WRONG_TYPE, bad_pack_id, not_a_choice
from arena_ls.pack.fields import PackModel
from arena_ls.pack.findings import Finding, Span
from arena_ls.pack.judges import JUDGE_TYPES, AnyJudge
from arena_ls.pack.model import Pack
from arena_ls.pack.schema import judge_schemas
from arena_ls.pack.syntax.editing import adding, head
from arena_ls.pack.syntax.nodes import Entry, Node
from arena_ls.text.spelling import nearest

_Model = TypeVar("_Model", bound=PackModel)


@dataclass(eq=False)
class JudgePart:
    """A judge as written, without the defaults that depend on the rest of the pack."""

    node: Node
    type: str | None = None
    id: str | None = None
    critical: bool | None = None
    structure: Structure = field(default_factory=Structure)
    findings: list[Finding] = field(default_factory=list)
    model: AnyJudge | None = None
    """None if the judge has an error."""


@dataclass(eq=False)
class HeaderPart:
    """Everything but the judges."""

    structure: Structure
    findings: list[Finding]
    model: Pack | None


def read_judge(node: Node) -> JudgePart:
    part = JudgePart(node)
    if node.kind != "map":
        if not node.broken:
            where = head(node) if node.end > node.start else Span(node.start - 1, node.end)
            message = "A judge is a map of keys, such as `type`, `label` and `command`."
            part.findings.append(WRONG_TYPE.at(where, message))
        return part
    written_id, critical = node.value.get("id"), node.value.get("critical")
    part.id = written_id if isinstance(written_id, str) and written_id.strip() else None
    part.critical = critical if isinstance(critical, bool) else None
    part.type, mistake = _judge_type(node)
    if node.broken:
        return part
    if mistake:
        part.findings.append(mistake)
    if part.type:
        part.structure = structure = check_structure(node, part.type)
        part.findings += structure.findings
        part.findings += check_dialects(structure)
        part.findings += check_judge_consistency(structure, part.type)
        data = {**structure.data, "type": part.type}
        model = _build(JUDGE_TYPES[part.type], data, structure, part.findings)
        part.model = cast("AnyJudge | None", model)
    return part


def read_header(root: Node, *, is_cut_short: bool) -> HeaderPart:
    """`root` has empty lists in place of its judges."""
    findings = []
    description = root.get("description")
    if description and not isinstance(description.value, str):
        key = root.entries.pop("description").key
        if description.value is not None and not description.broken:
            findings.append(
                keys.IGNORED_KEY.at(key, "`description` is not text, so it is ignored.")
            )
    is_cut_short |= any(value.broken for _, value in root.entries.values())
    structure = check_structure(root, is_cut_short=is_cut_short)
    findings += structure.findings
    findings += check_dialects(structure)
    findings += check_pack_consistency(structure)
    data = {key: value for key, value in structure.data.items() if value is not None}
    model = None if is_cut_short else _build(Pack, data, structure, findings)
    return HeaderPart(structure, findings, model)


def _judge_type(judge: Node) -> tuple[str | None, Finding | None]:
    """The type to check the judge as: under a misspelt one, the type that was meant."""
    entry = judge.entries.get("type") or _misspelt_type_key(judge)
    if entry is None or entry.value.value is None:
        return _type_by_keys(judge)
    written = entry.value
    if written.text in JUDGE_TYPES:
        return written.text, None
    where = head(written) if written.source else entry.key
    return nearest(written.text, JUDGE_TYPES), not_a_choice("`type`", written, where, JUDGE_TYPES)


def _misspelt_type_key(judge: Node) -> Entry | None:
    for name, entry in judge.entries.items():
        if not name.startswith("x-") and (name == "kind" or nearest(name, ["type"])):
            return entry
    return None


def _type_by_keys(judge: Node) -> tuple[str | None, Finding | None]:
    """No type means `command`. But where the keys are another type's, `type` was forgotten."""
    names = {name for name in judge.entries if not name.startswith("x-")}
    fitting = [
        kind
        for kind, schema in judge_schemas().items()
        if set(schema["required"]) - {"label"} <= names <= schema["properties"].keys()
    ]
    if not fitting or names <= judge_schemas()["command"]["properties"].keys():
        return "command", None
    options = " or ".join(f"`{kind}`" for kind in fitting)
    fixes = [adding(f"Add type: {kind}", judge, {"type": f'"{kind}"'}) for kind in fitting]
    message = f"`type` is missing. These keys fit {options}, not the default, `command`."
    return None, keys.MISSING_KEY.at(head(judge), message, *([] if "type" in names else fixes))


def _build(
    model: type[_Model], data: dict[str, Any], structure: Structure, findings: list[Finding]
) -> _Model | None:
    if any(finding.severity == "error" for finding in findings):
        return None
    try:
        return model.model_validate(data)
    except ValidationError as refusal:
        # pydantic rejects a little more than jsonschema, whose `$` matches before a final newline.
        for error in refusal.errors():
            value = structure.values.get(error["loc"], structure.values[()])
            if model is Pack and error["loc"] == ("id",):
                findings.append(bad_pack_id(value.node, value.token))
            else:
                findings.append(INVALID_VALUE.at(value.token, f"{error['msg']}."))
        return None
