"""The elements of a POM that decide what tests run and how."""

import re
from collections.abc import Iterator
from dataclasses import replace

from arena_ls.ecosystems.builds.statements import Statement

_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_TAG = re.compile(
    r"<!--.*?-->|<!\[CDATA\[.*?\]\]>|<[?!][^>]*>"
    r"""|<(/?)([\w.:-]+)(?:"[^"]*"|'[^']*'|[^>"'])*?(/?)>""",
    re.DOTALL,
)
_TEST_ELEMENT = re.compile(
    r"test(Source|Output)Directory|test(Resources|Excludes|Includes)|skip\w*(Tests?|ITs|Exec)"
)
_TEST_PROPERTY = re.compile(
    r"maven\.(test\..*|main\.skip)|(surefire|failsafe)\.(?!.*version).*|(it\.)?test|groups"
    r"|excludedGroups|argLine|enableAssertions|jvm"
)
_TEST_PLUGIN = re.compile(r"maven-(surefire|failsafe)-plugin|scalatest-maven-plugin")
_TEST_STEP = re.compile(r"<id>default-test|<goal>(add-test-\w+|testCompile)<")


def parse_pom(text: str) -> Statement | None:
    tags = (tag for tag in _TAG.finditer(text) if tag[2])
    try:
        children, end, closing = _elements(text, tags, 0, "")
    except ValueError:
        return None
    # An empty text stands for a new module, which has no tests to switch off.
    return (
        Statement("", "", children=children, tail=text[end:]) if children and not closing else None
    )


def _elements(
    text: str, tags: Iterator[re.Match[str]], start: int, parent: str
) -> tuple[list[Statement], int, re.Match[str] | None]:
    """Also where the last one ends, and the tag that closes their parent."""
    elements: list[Statement] = []
    for tag in tags:
        if tag[1]:
            return elements, start, tag
        children, inner_end, closing = (
            ([], tag.end(), tag) if tag[3] else _elements(text, tags, tag.end(), tag[2])
        )
        if closing is None or closing[2] != tag[2]:
            raise ValueError(tag[2])
        head, tail = text[start : tag.end()], text[inner_end : closing.end()]
        elements.append(_sorted(Statement(head, tag[2], children=children, tail=tail), parent))
        start = closing.end()
    return elements, start, None


def _sorted(element: Statement, parent: str) -> Statement:
    tag, whole = element.key, element.whole
    plain = "".join(_COMMENT.sub("", whole).split())
    names = (each for each in element.children if each.key in ("artifactId", "id"))
    name = next((re.sub(r"<.*?>|\s", "", _COMMENT.sub("", each.text)) for each in names), "")
    if (
        _TEST_ELEMENT.fullmatch(tag)
        or (parent == "properties" and _TEST_PROPERTY.fullmatch(tag))
        or (tag == "plugin" and _TEST_PLUGIN.fullmatch(name))
        or (tag == "execution" and _TEST_STEP.search(plain))
        or plain == "<packaging>pom</packaging>"
    ):
        return Statement(whole, plain, "test")
    if (parent, tag) == ("modules", "module"):
        return Statement(whole, plain, "needed")
    if tag == "dependency":
        return Statement(whole, name, "needed" if "<scope>test<" in plain else "source")
    if tag in ("groupId", "artifactId", "version", "id", "activation"):
        return Statement(whole, tag, shapes_block=True)
    children = element.children
    if name == "maven-compiler-plugin":
        children = [_with_skip_as_test(child) for child in children]
    return Statement(element.text, f"{tag} {name}".strip(), children=children, tail=element.tail)


def _with_skip_as_test(settings: Statement) -> Statement:
    """The compiler's `skip` leaves out the tests alone."""
    children = [
        Statement(each.whole, f"skip {each.tail}", "test") if each.key == "skip" else each
        for each in settings.children
    ]
    return replace(settings, children=children)
