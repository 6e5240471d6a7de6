"""The tags from which builds take a commit's version, and a blank history that carries them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from arena_ls.repository.git import GitError, read_git
from arena_ls.repository.objects import ObjectStore
from arena_ls.text.decoding import exact_text

_MOST_SERIES = 6
_SIGNATURE = "arena <arena@localhost> 946684800 +0000"


class Tag(NamedTuple):
    name: str
    distance: int
    """How many commits came after it, as `git describe` counts them."""
    is_annotated: bool


def earlier_tags(repository: Path, commit: str) -> dict[str, bool]:
    """Those in the commit's own history, newest first, each with whether it is annotated."""
    listing = ("for-each-ref", f"--merged={commit}", "--sort=-creatordate")
    try:
        output = read_git(repository, *listing, "--format=%(objecttype) %(refname)", "refs/tags")
    except GitError:
        return {}
    rows = (line.partition(" refs/tags/") for line in exact_text(output).split("\n")[:-1])
    return {name: kind == "tag" for kind, _, name in rows if name.isprintable()}


def nearest_tags(repository: Path, commit: str) -> list[Tag]:
    """What `git describe` finds, in general and in each series such as `v1` or `cli-v1`."""
    known = earlier_tags(repository, commit)
    prefixes = dict.fromkeys(found[1] for name in known if (found := re.match(r"(\D*)\d", name)))
    questions = [
        *([()] if any(known.values()) else []),
        *([("--tags",)] if known else []),
        *(("--tags", f"--match={prefix}[0-9]*") for prefix in list(prefixes)[:_MOST_SERIES]),
    ]
    tags: dict[str, Tag] = {}
    for options in questions:
        with suppress(GitError):
            answer = exact_text(read_git(repository, "describe", "--long", *options, commit))
            name, distance, _ = answer.rsplit("-", 2)
            if name in known:
                tags[name] = Tag(name, int(distance), known[name])
    return list(tags.values())


def commit_with_tags(store: ObjectStore, tree: str, tags: Sequence[Tag]) -> dict[str, str]:
    """Commits the tree, and returns the refs. Empty commits put each tag at its distance."""
    if not tags:
        commit = store.git("commit-tree", "-m", "Initial commit", tree)
        return {"refs/heads/main": commit.decode().strip()}
    last = max(tag.distance for tag in tags) + 1
    stream = []
    for mark in range(1, last + 1):
        message, files = ("Initial commit", f'M 040000 {tree} ""\n') if mark == 1 else ("Empty", "")
        stream.append(
            f"commit refs/blank\nmark :{mark}\ncommitter {_SIGNATURE}\n"
            f"data <<END\n{message}\nEND\n{files}\n"
        )
    marks = {"refs/heads/main": last}
    for mark, tag in enumerate(tags, start=last + 1):
        target = last - tag.distance
        marks[f"refs/tags/{tag.name}"] = mark if tag.is_annotated else target
        if tag.is_annotated:
            stream.append(
                f"tag {tag.name}\nmark :{mark}\nfrom :{target}\ntagger {_SIGNATURE}\ndata 0\n"
            )
    stream += [f"get-mark :{mark}\n" for mark in marks.values()]
    # The store keeps no ref, since the objects that it borrows can go away.
    stream.append("reset refs/blank\n")
    oids = store.git("fast-import", "--quiet", "--force", stdin="".join(stream).encode())
    for tag in tags:
        (store.folder / "refs" / "tags" / tag.name).unlink(missing_ok=True)
    return dict(zip(marks, oids.decode().split(), strict=True))
