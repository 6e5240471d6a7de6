"""What the key or the value under the cursor means, and what it matches in the repository."""

import posixpath
from collections.abc import Callable, Sequence
from contextlib import suppress

from arena_ls.authoring.analysis import PlacedJudge
from arena_ls.authoring.assist.descriptions import describe_key, describe_variant, summary
from arena_ls.authoring.assist.settings_values import settings_values
from arena_ls.authoring.assist.shapes import TAG, Shape, pack_shape, settings_shape, shape_at
from arena_ls.authoring.assist.structure.cursor import Cursor, cursor_for_reading, syntax_of
from arena_ls.authoring.assist.structure.sketch import SketchNode
from arena_ls.authoring.assist.surroundings import NOWHERE, Surroundings, commit_in_force
from arena_ls.authoring.markdown import bullets, code, escape, paragraphs
from arena_ls.pack.containers.disclosure import container_lines
from arena_ls.pack.containers.source import USUAL_NAMES
from arena_ls.pack.dialects.commands import CommandError, split_command
from arena_ls.pack.dialects.globs import glob_problem, matches
from arena_ls.text.phrases import counted

_MAX_LISTED = 10
_NAMING_KEYS = (TAG, "label", "id")


def hover_at(text: str, offset: int, name: str) -> "Hover | None":
    cursor = cursor_for_reading(text, offset, syntax_of(name))
    if cursor is None:
        return None
    root = settings_shape() if cursor.syntax == "toml" else pack_shape()
    shape = shape_at(root, cursor.place)
    is_stray = cursor.word.role == "bare" and shape and shape.type in ("object", "array")
    return Hover(cursor, root, shape) if shape and not is_stray else None


class Hover:
    """Quick to construct. `markdown` blocks if `reads_repository` is true."""

    def __init__(self, cursor: Cursor, root: Shape, shape: Shape) -> None:
        self.cursor = cursor
        self._root = root
        self._shape = shape

    @property
    def reads_repository(self) -> bool:
        return self.cursor.word.role != "key" and self._shape.kind in _FACTS_BY_KIND

    def markdown(
        self,
        around: Surroundings = NOWHERE,
        judge: PlacedJudge | None = None,
        verdicts: Sequence[str] = (),
    ) -> str:
        """`judge` is the one around the cursor; `verdicts` are its latest, as plain lines."""
        place = self.cursor.place
        holder = shape_at(self._root, place.parent)
        if not (holder and holder.variants and place.parent):
            return paragraphs(self._facts(around), self._meaning())
        name = place.text if place.key == TAG else ""
        variant = holder.variants.get(name)
        meaning = paragraphs(f"**{name}** judge", describe_variant(variant)) if variant else ""
        is_named = place.key in _NAMING_KEYS
        shows_criticality = is_named or place.key == "critical"
        return paragraphs(
            self._facts(around),
            meaning or self._meaning(),
            _criticality(judge, place.parent) if judge and shows_criticality else "",
            _last_run(verdicts) if is_named else "",
        )

    def _meaning(self) -> str:
        """A list item or a user-named entry has no description, so its parent key's is used."""
        for place in reversed(self.cursor.place.lineage()):
            holder, shape = shape_at(self._root, place.parent), shape_at(self._root, place)
            if holder and shape and place.parent and place.key is not None:
                variant = holder.variant_at(place.parent)
                if place.key in variant.fields:
                    title = f"**{place.key}**: {summary(variant, place.key)}"
                    return paragraphs(title, describe_key(shape))
                if shape.description:
                    return paragraphs(code(place.key), shape.description)
        return ""

    def _facts(self, around: Surroundings) -> str:
        place = self.cursor.place
        if self.cursor.syntax == "toml":
            named = (value for value in settings_values(place) if value.text == place.text)
            return next((f"{code(value.text)}: {value.documentation}" for value in named), "")
        is_alias = self.cursor.text.startswith("*", self.cursor.word.start)
        if is_alias or not self.reads_repository:
            return ""
        return _FACTS_BY_KIND[self._shape.kind](place, around)


def _criticality(judge: PlacedJudge, place: SketchNode) -> str:
    if judge.model is None:
        return ""
    why = "" if place.value_of("critical") else " by default"
    if judge.model.critical:
        return f"{code(judge.id)} is **critical**{why}: a trial that fails it is no success."
    return f"{code(judge.id)} is **not critical**{why}: failing it only lowers the score."


def _last_run(verdicts: Sequence[str]) -> str:
    listed = bullets([escape(verdict) for verdict in verdicts[: 2 * _MAX_LISTED]], len(verdicts))
    return paragraphs("**Last run**", listed) if verdicts else ""


def _glob_facts(place: SketchNode, around: Surroundings) -> str:
    # In this one list, `!` takes files away; elsewhere it matches all the others.
    takes_away = (
        place.text.startswith("!") and place.parent and place.parent.key == "protectedPaths"
    )
    glob = place.text[1:] if takes_away else place.text
    files = around.files(place)
    if files is None or glob_problem(glob):
        return ""
    # Only hidden files may be named by their folder.
    folder = (f"{glob}/",) if place.lineage()[1].key == "hiddenFiles" else ()
    found = [file for file in files if matches(glob, file) or file.startswith(folder)]
    count = counted(len(found), "file") if found else "no file"
    return paragraphs(
        f"{'Takes away' if takes_away else 'Matches'} **{count}** {_where(place)}.",
        bullets([code(file) for file in found[:_MAX_LISTED]], len(found)),
    )


def _path_facts(place: SketchNode, around: Surroundings) -> str:
    files = around.files(place)
    if files is None:
        return ""
    path = posixpath.normpath(place.text)
    if path in files:
        return f"A file {_where(place)}."
    if inside := sum(path == "." or file.startswith(f"{path}/") for file in files):
        return f"A folder of {counted(inside, 'file')} {_where(place)}."
    return f"Not among the files {_where(place)}: setup, the agent or a judge would have to add it."


def _container_facts(place: SketchNode, around: Surroundings) -> str:
    source, commit = around.source(place), commit_in_force(place)
    if source is None or place.key not in USUAL_NAMES:
        return ""
    spec = around.lookups.container(source, commit, place.key, place.text)
    if spec is None:
        return ""
    origin = f"A file {_where(place)}."
    if commit and spec.files[0] not in (around.files(place) or []):
        origin = f"Not there {_where(place)}, so it is taken from the working tree."
    # The pack's other keys decide how a Dockerfile is built.
    lines = container_lines(spec) if spec.devcontainer else []
    return paragraphs(origin, bullets(list(map(code, lines[: 2 * _MAX_LISTED])), len(lines)))


def _commit_facts(place: SketchNode, around: Surroundings) -> str:
    source = around.source(place)
    commit = around.lookups.commit(source, place.text) if source else None
    if commit is None:
        return ""
    return paragraphs(
        f"{code(commit.short_hash)} {escape(commit.subject)}",
        escape(f"{commit.author}, {commit.date}"),
    )


def _command_facts(place: SketchNode, around: Surroundings) -> str:
    with suppress(CommandError):
        argv = split_command(place.text)
        # `npm test` is short for `npm run test`.
        named = [word for word in argv if word != "run"][1:2]
        bodies = (
            f"The script runs {code(script.body)}."
            for script in around.scripts(place)
            if script.body and script.argv[0] == argv[0] and [script.argv[-1]] == named
        )
        return paragraphs(f"Runs as {' '.join(map(code, argv))}", next(bodies, ""))
    return ""


def _test_facts(place: SketchNode, around: Surroundings) -> str:
    """No warning for an unknown name: a partial id or a glob can still select tests."""
    return "The last baseline saw this test." if place.text in around.test_ids else ""


def _where(place: SketchNode) -> str:
    commit = commit_in_force(place)
    return f"at {code(commit)}" if commit else "in the working tree"


_FACTS_BY_KIND: dict[str, Callable[[SketchNode, Surroundings], str]] = {
    "glob": _glob_facts,
    "workspace-path": _path_facts,
    "container-path": _container_facts,
    "commit": _commit_facts,
    "command": _command_facts,
    "test-id": _test_facts,
}
