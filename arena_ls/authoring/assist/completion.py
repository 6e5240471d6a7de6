"""What can be written at the cursor, in a pack or in arena.toml, however broken the text is."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from arena_ls.authoring.assist import templates
from arena_ls.authoring.assist.descriptions import describe_key, describe_variant, summary
from arena_ls.authoring.assist.settings_values import honoured_keys, settings_values, table_names
from arena_ls.authoring.assist.shapes import TAG, Shape, pack_shape, settings_shape, shape_at
from arena_ls.authoring.assist.snippets import Blank, SnippetWriter, Template
from arena_ls.authoring.assist.structure.cursor import (
    Cursor,
    anchored_place,
    anchors_before,
    cursor_for_typing,
    syntax_of,
)
from arena_ls.authoring.assist.structure.sketch import SketchNode
from arena_ls.authoring.assist.surroundings import NOWHERE, Surroundings
from arena_ls.authoring.assist.values import VALUES_BY_KIND, SuggestedValue, SuggestionKind

_MAX_SUGGESTIONS = 200
_MAX_ANCHORS = 30


@dataclass(frozen=True)
class Suggestion:
    label: str
    kind: SuggestionKind
    text: str
    """What replaces the cursor's word."""
    detail: str = ""
    documentation: str = ""
    """In Markdown."""
    keywords: str = ""
    suggests_again: bool = False
    """Whether there is more to suggest once it is accepted."""
    caption: str = ""
    """What must show beside the label in the list. Editors show `detail` for one item only."""


def completion_at(text: str, offset: int, name: str, *, snippets: bool) -> "Completion | None":
    cursor = cursor_for_typing(text, offset, syntax_of(name))
    newline = "\r\n" if "\r\n" in text else "\n"
    return Completion(cursor, name, snippets, newline) if cursor else None


class Completion:
    """Quick to construct. `suggestions` blocks if `reads_repository` is true."""

    def __init__(self, cursor: Cursor, file_name: str, snippets: bool, newline: str) -> None:
        self.cursor = cursor
        self._file_name = file_name
        self._snippets = snippets
        # Editors give a snippet the file's line ending, but take plain text as it comes.
        self._newline = "\n" if snippets else newline
        self._root = settings_shape() if cursor.syntax == "toml" else pack_shape()
        self._shape = shape_at(self._root, cursor.place)
        self._needs_dash = bool(
            self._shape
            and self._shape.item
            and cursor.word.role == "bare"
            and cursor.syntax == "yaml"
        )
        if self._shape and self._needs_dash:
            self._shape = self._shape.item

    @property
    def reads_repository(self) -> bool:
        """Whether the suggestions come from the repository, and so change with each letter."""
        return bool(self._shape and self._shape.kind in VALUES_BY_KIND)

    def suggestions(self, around: Surroundings = NOWHERE) -> list[Suggestion]:
        """The likeliest first."""
        found = list(islice(self._all(around), _MAX_SUGGESTIONS))
        if not self.cursor.lead and self._newline == "\n":
            return found
        return [
            replace(each, text=self.cursor.lead + each.text.replace("\n", self._newline))
            for each in found
        ]

    def _all(self, around: Surroundings) -> Iterator[Suggestion]:
        cursor, shape, place = self.cursor, self._shape, self.cursor.place
        role = cursor.word.role
        if role in ("key", "table"):
            yield from self._names(place.parent or place)
        elif (
            cursor.syntax == "yaml"
            and not cursor.quote
            and (cursor.typed.startswith("*") or place.key == "<<")
        ):
            yield from self._aliases()
        elif shape is None:
            return
        elif shape.type != "object":
            yield from self._scalars(shape, around)
        elif self._needs_dash:
            yield from self._whole_snippets(shape)
        else:
            if place.key is None and not place.fields:
                yield from self._whole_snippets(shape)
            if role == "bare":
                yield from self._keys(shape, place)

    def _names(self, holder: SketchNode) -> Iterator[Suggestion]:
        """The key alone, where its colon, its value or its header's bracket is already there."""
        shape = shape_at(self._root, holder)
        is_table = self.cursor.word.role == "table"
        for key, field in self._unwritten_keys(shape, holder, repeatable=is_table) if shape else ():
            if shape and (field.type == "object" or not is_table):
                detail = summary(shape.variant_at(holder), key)
                yield Suggestion(key, "key", self._writer().name(key), detail, describe_key(field))
        for name in table_names(holder) if is_table else []:
            yield Suggestion(name, "reference", self._writer().name(name))

    def _keys(self, shape: Shape, place: SketchNode) -> Iterator[Suggestion]:
        for key, field in self._unwritten_keys(shape, place):
            detail, documentation = summary(shape.variant_at(place), key), describe_key(field)
            if self.cursor.syntax == "toml" and field.entry and field.entry.fields:
                text = self._writer().table(key, templates.missing_fields(field.entry, ()))
                yield Suggestion(key, "snippet", text, f"[{key}.NAME]", documentation)
                continue
            value: Template = templates.begun(field)
            offered = field.item or field
            suggests_again = bool(
                offered.kind in VALUES_BY_KIND
                or (offered.fields and not field.required)
                or (
                    isinstance(value, Blank)
                    and not value.choices
                    and (field.choices or field.examples)
                )
            )
            text = self._writer().entries({key: value})
            yield Suggestion(key, "key", text, detail, documentation, suggests_again=suggests_again)

    def _unwritten_keys(
        self, shape: Shape, place: SketchNode, *, repeatable: bool = False
    ) -> list[tuple[str, Shape]]:
        """The keys not yet written: required ones, then this judge type's own, then the rest."""
        variant = shape.variant_at(place)
        shared = shape.shared.fields if shape.variants else {}
        needed = {*variant.required, *variant.one_of}
        honoured = honoured_keys(place) if self.cursor.syntax == "toml" else None
        keys = [
            (key, shape.under(key, place) or field)
            for key, field in variant.fields.items()
            if (repeatable or key not in place.fields)
            and not field.is_deprecated
            and (honoured is None or key in honoured)
        ]
        return sorted(
            keys,
            key=lambda pair: (
                pair[0] in place.merged,
                pair[0] != TAG,
                pair[0] not in needed,
                pair[0] in shared,
            ),
        )

    def _whole_snippets(self, shape: Shape) -> Iterator[Suggestion]:
        if shape is self._root:
            if self.cursor.syntax != "toml":
                pack = templates.whole_pack(shape, self._file_name)
                yield Suggestion(
                    "task pack", "snippet", self._whole(pack), "a whole pack", shape.description
                )
            return
        for name, variant in shape.variants.items():
            text = self._whole(templates.whole_judge(name, variant))
            documentation = describe_variant(variant)
            yield Suggestion(f"{name} judge", "snippet", text, "a whole judge", documentation)
        for entries in templates.whole_items(shape):
            yield Suggestion(
                " and ".join(entries),
                "snippet",
                self._whole(entries),
                "a whole item",
                shape.description,
            )

    def _whole(self, entries: dict[str, Template]) -> str:
        if self._needs_dash:
            return self._writer().item(entries)
        is_inside = self.cursor.word.role == "bare"
        return self._writer().entries(entries) if is_inside else self._writer().value(entries)

    def _scalars(self, shape: Shape, around: Surroundings) -> Iterator[Suggestion]:
        place = self.cursor.place
        holder = shape_at(self._root, place.parent)
        if place.key == TAG and place.parent and holder and holder.variants:
            present = {*place.parent.fields, *place.parent.merged}
            for name, variant in holder.variants.items():
                missing = templates.missing_fields(variant, present)
                text = self._writer().value_and_entries(name, missing)
                yield Suggestion(name, "choice", text, "judge type", describe_variant(variant))
        elif self.cursor.syntax == "toml" and (named := settings_values(place)):
            yield from map(self._suggest, named)
        elif self.reads_repository:
            yield from map(self._suggest, VALUES_BY_KIND[shape.kind](self.cursor, shape, around))
        else:
            for choice in shape.choices or shape.examples:
                label = choice if isinstance(choice, str) else json.dumps(choice)
                detail = "default" if choice == shape.default else ""
                yield Suggestion(label, "choice", self._writer().value(choice), detail)

    def _suggest(self, value: SuggestedValue) -> Suggestion:
        writer = self._writer()
        is_folder = value.kind == "folder"
        text = writer.open_value(value.text) if is_folder else writer.value(value.text)
        suggests_again = is_folder and not (self._shape and self._shape.is_folder)
        return Suggestion(
            value.text,
            value.kind,
            "- " + text if self._needs_dash else text,
            value.detail,
            value.documentation,
            value.keywords,
            suggests_again,
            value.caption,
        )

    def _aliases(self) -> Iterator[Suggestion]:
        text = self.cursor.text
        begun = self.cursor.typed.removeprefix("*")
        anchors = anchors_before(text, self.cursor.word.start).items()
        likely = [(name, offset) for name, offset in anchors if name.startswith(begun)]
        for name, offset in likely[-_MAX_ANCHORS:]:
            if anchored_place(text, name, offset):
                yield Suggestion(
                    f"*{name}", "reference", self._writer().literal(f"*{name}"), "anchor"
                )

    def _writer(self) -> SnippetWriter:
        return SnippetWriter(self.cursor, snippet=self._snippets)
