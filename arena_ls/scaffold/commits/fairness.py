"""Whether a prompt says too much about a commit, or too little."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from arena_ls.ecosystems.files import PACKAGE_STEMS
from arena_ls.ecosystems.inline_tests import tests_in
from arena_ls.repository.history import file_at, lines_with_words
from arena_ls.repository.patches.diffs import FilePatch, read_diff
from arena_ls.repository.patches.leaks import quoted_lines
from arena_ls.scaffold.commits.changes import CommitChange
from arena_ls.text.phrases import some_of

_FEWEST_WORDS = 8
_MOST_NAMES = 200
_NAME = re.compile(r"[A-Za-z_$][\w$]*")
_DEFINITION = re.compile(
    r"\b(?:def|class|function\*?|const|let|var|type|interface|enum|struct|fn|func(?: \([^)]*\))?)"
    r"\s+([A-Za-z_$][\w$]*)|^\s*([A-Za-z_]\w*)\s*(?::=|=(?!=))|\bas (\w+)"
)
_TEXT = re.compile(r"""(["'`])((?:(?!\1)[^\\\n]){2,120})\1""")
_COMMENT = re.compile(r"""("[^"]*"|'[^']*')|(^|\s)(#|//).*|^\s*(/\*|\*).*""")
_MESSAGE_LINE = re.compile(r"\b(raise|throw|warn\w*|Errorf|New|\w*Error)\b")
# Words of a language or its library, which a commit may be the first to use.
_COMMON = frozenset(
    """
    and assert async await bool break case catch class const continue def default dict elif else
    except export false finally float for from func function import int isinstance lambda len let
    list map new nil none not null pass raise range require return self set str string this throw
    true try tuple type typeof undefined var while with yield
    """.split()  # noqa: SIM905
)


def review(change: CommitChange, prompt: str) -> list[str]:
    patch = change.patch()
    files = read_diff(patch)
    added, removed = ({file.path: file.lines(sign) for file in files} for sign in "+-")
    inline = {path: _test_lines(change, path, added.get(path, [])) for path in change.inline_tests}
    rest = {path: [x for x in added.get(path, []) if x not in inline[path]] for path in inline}
    source = _code(added | rest, change.sources)
    tests = _code(added | inline, change.files_with_tests)
    old = _code(removed, change.sources)
    warnings = []
    if leaks := quoted_lines(prompt, patch) or _quoted_code(prompt, source, old, tests):
        warnings.append(
            f"The prompt leaks the solution: it quotes {_listed(leaks)}. "
            "Describe the behaviour instead."
        )
    shared = [*_shared_names(source, tests), *_new_modules(change, files, tests)]
    unmentioned = [
        name for name in shared if not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", prompt)
    ]
    if names := _new_in(change, unmentioned):
        warnings.append(
            f"The hidden tests use new names that the prompt never mentions: {_listed(names)}. "
            "No agent could guess them, so add them to the prompt."
        )
    texts = [text for text in _shared_texts(source, tests) if text.lower() not in prompt.lower()]
    if texts := _new_in(change, texts):
        warnings.append(
            f"The hidden tests expect new text that the prompt never mentions: {_listed(texts)}. "
            "Add it to the prompt, or loosen the tests."
        )
    if len(prompt.split()) < _FEWEST_WORDS:
        warnings.append("The prompt is only a few words. Say what happens, and what should.")
    return warnings


def _test_lines(change: CommitChange, path: str, lines: list[str]) -> list[str]:
    tests = b"\n".join(tests_in(path, file_at(change.repository, change.commit, path)))
    text = tests.decode(errors="replace")
    return [line for line in lines if line.strip() in text]


def _code(lines: dict[str, list[str]], paths: Iterable[str]) -> str:
    return "\n".join(
        _COMMENT.sub(r"\1", line[:500]) for path in paths for line in lines.get(path, [])
    )


def _quoted_code(prompt: str, source: str, old: str, tests: str) -> list[str]:
    """Expressions that the commit adds, too short for `quoted_lines`, and that no test needs."""
    spans = re.findall(r"`([^`\n]+)`", prompt)
    statements = [line.strip() for line in source.splitlines()]
    spans += [
        line for line in statements if len(line) >= 12 and _squeezed(line) in _squeezed(prompt)
    ]
    return [
        span
        for span in dict.fromkeys(spans)
        if re.search(r"\w\s*[-+*/%<>=!&|]=?\s+\S|\w\([^)]", span)
        and not re.match(r"(async |export )?(def|class|func|function|import|from) ", span)
        and _squeezed(span) in _squeezed(re.sub(r"\b(def|func|function) .*", "", source))
        and _squeezed(span) not in _squeezed(old + tests)
    ]


def _shared_names(source: str, tests: str) -> Iterator[str]:
    """What the commit's source introduces and its tests use, less the tests' own variables."""
    introduced = _defined(source) | set(re.findall(r"(?:self|this|exports)\.(\w+)\s*[:=]", source))
    introduced |= set(re.findall(r"(?m)(?:^|[(,{])\s*(\w+)\??\s*(?::|=(?!=)|\(.*\{$)", source))
    introduced |= set(re.findall(r"(?:options|opts|config|settings)\??\.(\w+)", source))
    code = _TEXT.sub("", tests)
    own = {
        name
        for name in _defined(code)
        if not re.search(rf"[.(,]\s*{re.escape(name)}[=(]|\.{re.escape(name)}\b", code)
    }
    for name in dict.fromkeys(_NAME.findall(code)):
        if name in introduced and name not in own and name.lower() not in _COMMON and name[2:]:
            yield name


def _defined(code: str) -> set[str]:
    found = (_DEFINITION.findall(line) for line in code.splitlines() if "require(" not in line)
    return {name for matches in found for groups in matches for name in groups if name}


def _new_modules(change: CommitChange, files: list[FilePatch], tests: str) -> Iterator[str]:
    for path in (file.path for file in files if file.added):
        folder, stem = posixpath.split(posixpath.splitext(path)[0])
        name = posixpath.basename(folder) if stem in PACKAGE_STEMS else stem
        imported = rf"(import|from|require)\b.*\b{re.escape(name)}\b"
        if path in change.sources and name and re.search(imported, tests):
            yield name


def _shared_texts(source: str, tests: str) -> Iterator[str]:
    """Messages, keys and flags that the source spells out and a test repeats."""
    messages = "\n".join(line for line in source.splitlines() if _MESSAGE_LINE.search(line))
    literals = {text for _, text in _TEXT.findall(source)}
    for text in dict.fromkeys(text for _, text in _TEXT.findall(tests)):
        is_message = " " in text and len(text) >= 10 and text in messages
        if is_message or (text in literals and re.search(r"[A-Za-z]{3}", text) and "/" not in text):
            yield text


def _new_in(change: CommitChange, names: list[str]) -> list[str]:
    """Those that the parent's code does not hold as words."""
    names = list(dict.fromkeys(names))[:_MOST_NAMES]
    if not names:
        return []
    documents = ("*.md", "*.rst", "*.txt", "*.lock")
    lines = lines_with_words(change.repository, change.parent, names, excluding=documents)
    known = "\n".join(_COMMENT.sub(r"\1", line) for line in lines)
    return [name for name in names if not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", known)]


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _listed(names: list[str]) -> str:
    return some_of([f"`{name}`" for name in names], 8)
