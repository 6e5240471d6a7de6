"""A pack's findings and model from its text alone. This runs on every keystroke."""

from bisect import bisect_right
from functools import cached_property
from itertools import chain

from arena_ls.authoring.rules.commands import check_commands
from arena_ls.authoring.rules.comments import check_comments
from arena_ls.authoring.rules.judges import check_judge
from arena_ls.authoring.rules.pack import check_pack
from arena_ls.authoring.rules.placeholders import check_placeholders
from arena_ls.authoring.rules.prompt import check_draft
from arena_ls.authoring.rules.secrets import check_secrets
from arena_ls.authoring.rules.services import check_services
from arena_ls.pack.checks.parts import HeaderPart, JudgePart
from arena_ls.pack.checks.reading import Reading
from arena_ls.pack.dialects.policy import CommandPolicy
from arena_ls.pack.findings import Finding, Span, in_order
from arena_ls.pack.judges import AnyJudge
from arena_ls.pack.model import Pack
from arena_ls.pack.syntax.nodes import Entry, Node
from arena_ls.text.lines import LineIndex


def analyse(
    text: str,
    name: str,
    *,
    policy: CommandPolicy | None = None,
    previous: "Analysis | None" = None,
) -> "Analysis":
    """With `previous`, the same document's last analysis, unchanged parts are reused."""
    return Analysis(text, name, policy or CommandPolicy(), previous)


class Analysis:
    """Immutable, so that another thread may read it."""

    def __init__(
        self, text: str, name: str, policy: CommandPolicy, previous: "Analysis | None"
    ) -> None:
        self.text = text
        self.name = name
        self.policy = policy
        self.reading: Reading = Reading(text, name, previous.reading if previous else None)
        self.document = self.reading.document
        known = previous._advice if previous and previous.policy == policy else {}
        parts = [self.reading.header, *self.reading.judges]
        self._advice: dict[HeaderPart | JudgePart, list[Finding]] = {
            part: known[part] if part in known else _advise(part, policy) for part in parts if part
        }
        self.findings: list[Finding] = self.document.placed(
            chain(self.reading.findings, *self._advice.values(), check_pack(self.reading))
        )
        if draft := check_draft(self.document):
            self.findings = in_order([*self.findings, *draft])

    @cached_property
    def lines(self) -> LineIndex:
        return LineIndex(self.text)

    @property
    def pack(self) -> Pack | None:
        """None if the pack has an error of format."""
        return self.reading.pack

    @property
    def pack_id(self) -> str | None:
        return self.reading.pack_id

    @property
    def keys(self) -> dict[str, Entry]:
        """The top-level keys."""
        return self.document.root.entries if self.document.root else {}

    @cached_property
    def judges(self) -> "list[PlacedJudge]":
        return [PlacedJudge(self.reading, index) for index in range(len(self.reading.judges))]

    def judge_at(self, offset: int) -> "PlacedJudge | None":
        index = bisect_right(self.judges, offset, key=lambda judge: judge.start) - 1
        return self.judges[index] if index >= 0 and offset <= self.judges[index].end else None


class PlacedJudge:
    """A judge with its offsets in the text, computed lazily: a pack can have thousands."""

    def __init__(self, reading: Reading, index: int) -> None:
        self._reading = reading
        self._part = reading.judges[index]
        self.index = index

    @property
    def id(self) -> str:
        return self._reading.judge_ids[self.index]

    @property
    def has_written_id(self) -> bool:
        return self._part.id is not None

    @property
    def type(self) -> str | None:
        return self._part.type

    @property
    def label(self) -> str:
        label = self._part.node.get("label")
        return label.text if label else ""

    @property
    def start(self) -> int:
        return self._reading.document.place(self._part.node.start)

    @property
    def end(self) -> int:
        return self._reading.document.place(self._part.node.end)

    @property
    def head(self) -> Span:
        """Its first line."""
        start = self.start
        line = self._reading.document.text[start : self.end].partition("\n")[0].partition("\r")[0]
        return Span(start, start + len(line))

    @cached_property
    def node(self) -> Node:
        return self._part.node.placed(self._reading.document.place)

    @cached_property
    def model(self) -> AnyJudge | None:
        """With `id` and `critical` filled in. None if this judge has an error."""
        return self._reading.judge_model(self.index)


def _advise(part: HeaderPart | JudgePart, policy: CommandPolicy) -> list[Finding]:
    """The findings about one part that go beyond the format."""
    findings = [*check_commands(part.structure, policy)]
    for check in (check_secrets, check_comments, check_placeholders, check_services):
        findings += check(part.structure)
    if isinstance(part, JudgePart) and part.model:
        findings += check_judge(part.model, part.structure)
    return findings
