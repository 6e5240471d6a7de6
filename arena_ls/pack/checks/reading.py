"""From a pack's text to its model, with every error of format on the way."""

from collections.abc import Iterator
from functools import cached_property

from arena_ls.pack.checks.keys import meant_key
from arena_ls.pack.checks.parts import HeaderPart, JudgePart, read_header, read_judge
from arena_ls.pack.findings import Finding, Rule, Span, Spanned, shown
from arena_ls.pack.judges import AnyJudge
from arena_ls.pack.model import CHANGE_POLICY_ID, Pack, default_judge_id, is_critical_by_default
from arena_ls.pack.schema import pack_schema
from arena_ls.pack.syntax.document import SyntaxTree
from arena_ls.pack.syntax.editing import head, retyping
from arena_ls.pack.syntax.nodes import Entry, Node
from arena_ls.pack.syntax.pieces import JUDGE_KEYS

NOT_A_PACK = Rule(
    "not-a-pack",
    "error",
    "The file is empty, or is not a map of keys. A pack has at least `id`, `title`, `prompt` and "
    "`judges`.",
)
NO_JUDGES = Rule(
    "no-judges", "error", "The pack has no judge, so nothing could tell a good answer from none."
)
DUPLICATE_ID = Rule(
    "duplicate-id",
    "error",
    "Two judges have the same id, and results are kept by id. A judge with no `id` is "
    "`<pack id>-<n>`, and `agentarena-change-policy` is taken.",
    "Adds a number to the id.",
)
DEPRECATED_KEY = Rule(
    "deprecated-key",
    "warning",
    "`successCommands` is the old name for `judges`. It is read only where `judges` is absent or "
    "null.",
    "Renames it.",
)

_NO_JUDGES = Node("list", 0, 0, [])


class Reading:
    """Pass the version before as `previous`, and only what changed is checked again.

    The parts' nodes and findings are unplaced; `document.placed` gives their offsets.
    """

    def __init__(self, text: str, name: str, previous: "Reading | None" = None) -> None:
        self.document: SyntaxTree = SyntaxTree(text, name, previous.document if previous else None)
        self.header: HeaderPart | None = None
        self.judges_entry: Entry | None = None
        self.judges: list[JudgePart] = []
        self.judge_ids: list[str] = []
        self._header_key: object = None
        self.findings: list[Finding] = [*self.document.unplaced_findings]
        root = self.document.unplaced_root
        if root and root.kind == "map":
            self.judges_entry = _judges_entry(root)
            self._read_header(root, previous)
            self._read_judges(previous)
            self.findings += self._check_judge_list(root)
        elif not self.findings:
            message = "A pack is a map with `id`, `title`, `prompt` and `judges`."
            self.findings.append(NOT_A_PACK.at(head(root) if root else Span(0, 0), message))

    @cached_property
    def pack_id(self) -> str | None:
        written = self.header.structure.data.get("id") if self.header else None
        return written if isinstance(written, str) else None

    @cached_property
    def some_critical(self) -> bool:
        return any(judge.critical for judge in self.judges)

    @cached_property
    def pack_without_judges(self) -> Pack | None:
        """None exactly when `pack` is None, but quicker, as it copies no judge."""
        if any(finding.severity == "error" for finding in self.findings):
            return None
        return self.header.model if self.header and all(j.model for j in self.judges) else None

    @cached_property
    def pack(self) -> Pack | None:
        if self.pack_without_judges is None:
            return None
        judges = [self.judge_model(index) for index in range(len(self.judges))]
        return self.pack_without_judges.model_copy(update={"judges": judges})

    def is_critical(self, judge: JudgePart) -> bool:
        if judge.critical is not None:
            return judge.critical
        return is_critical_by_default(judge.type, some_critical=self.some_critical)

    def judge_model(self, index: int) -> AnyJudge | None:
        """With the id and the criticality that the rest of the pack gives it."""
        judge = self.judges[index]
        filled = {"id": self.judge_ids[index], "critical": self.is_critical(judge)}
        return judge.model.model_copy(update=filled) if judge.model else None

    def _read_header(self, root: Node, previous: "Reading | None") -> None:
        header = Node("map", root.start, root.end, {}, style=root.style, column=root.column)
        for name, entry in root.entries.items():
            is_judges = entry is self.judges_entry or name in JUDGE_KEYS
            is_listed = is_judges and (entry.value.kind == "list" or entry.value.broken)
            header.put(entry.key, _NO_JUDGES if is_listed else entry.value)
        self._header_key = (root.start, root.broken, *header.entries.values())
        if previous and previous.header and previous._header_key == self._header_key:
            self.header = previous.header
        else:
            self.header = read_header(header, is_cut_short=root.broken)
        self.findings += self.header.findings

    def _read_judges(self, previous: "Reading | None") -> None:
        known = {judge.node: judge for judge in previous.judges} if previous else {}
        nodes = self.judges_entry.value.items if self.judges_entry else []
        self.judges = [known.get(node) or read_judge(node) for node in nodes]
        self.findings += [finding for judge in self.judges for finding in judge.findings]
        pack_id = self.pack_id
        self.judge_ids = [
            judge.id or default_judge_id(pack_id, number)
            for number, judge in enumerate(self.judges, start=1)
        ]

    def _check_judge_list(self, root: Node) -> Iterator[Finding]:
        if old := root.entries.get("successCommands"):
            message = "`successCommands` is the old name for `judges`"
            if old is not self.judges_entry:
                yield DEPRECATED_KEY.at(old.key, f"{message}, and is ignored beside it.")
            else:
                fix = None if "judges" in root.entries else retyping(old.key, "judges")
                yield DEPRECATED_KEY.at(old.key, f"{message}.", fix)
        entry = self.judges_entry
        # After another error, the judges may be there in the text that could not be read.
        may_be_hidden = any(finding.code in ("syntax", "unknown-key") for finding in self.findings)
        if (
            entry.value.value in (None, []) and not entry.value.broken
            if entry
            else not may_be_hidden
        ):
            where: Spanned = entry.key if entry else head(root)
            yield NO_JUDGES.at(
                where, "The pack has no judge, so it cannot run. Add one to `judges`."
            )
        if len({CHANGE_POLICY_ID, *self.judge_ids}) <= len(self.judge_ids):
            yield from self._duplicate_ids()

    def _duplicate_ids(self) -> Iterator[Finding]:
        pairs = list(enumerate(zip(self.judges, self.judge_ids, strict=True), start=1))
        owners = {name: f"judge {number}" for number, (judge, name) in pairs if not judge.id}
        owners[CHANGE_POLICY_ID] = "the change policy"
        taken = set(self.judge_ids)
        for number, (judge, name) in pairs:
            if not judge.id:
                continue
            if name not in owners:
                owners[name] = f"judge {number}"
                continue
            free = f"{name}-2" if f"{name}-2" not in taken else f"{name}-{number}"
            taken.add(free)
            written = judge.node["id"]
            is_own = judge.node.start <= written.start < judge.node.end
            yield DUPLICATE_ID.at(
                written if is_own else head(judge.node),
                f"The id {shown(name)} is taken by {owners[name]}.",
                retyping(written, free) if is_own else None,
            )


def _judges_entry(root: Node) -> Entry | None:
    """Under a misspelt key the judges are still checked, though the pack cannot run."""
    entries = root.entries
    named = [entries[key] for key in JUDGE_KEYS if key in entries] or [
        entry
        for name, entry in entries.items()
        if name not in pack_schema()["properties"]
        and not name.startswith("x-")
        and meant_key(name, pack_schema(), entries) in JUDGE_KEYS
    ]
    filled = [entry for entry in named if entry.value.value is not None]
    return next(iter(filled + named), None)
