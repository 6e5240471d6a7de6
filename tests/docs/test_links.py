import re
from functools import cache
from urllib.parse import unquote, urlsplit

from tests.support.manual import DOCS, PAGES, tokens
from tests.support.repositories import PROJECT


@cache
def anchors(page):
    parsed = tokens(page)
    headings = [parsed[n + 1].content for n, t in enumerate(parsed) if t.type == "heading_open"]
    slugs = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
    return slugs | set(re.findall(r'<a id="(.*?)"', page.read_text("utf-8")))


@cache
def links(page):
    """The file and the anchor of each link or picture that stays in the project."""
    inline = (child for token in tokens(page) for child in token.children or [])
    addresses = filter(None, (each.attrGet("href") or each.attrGet("src") for each in inline))
    return [
        ((page.parent / unquote(url.path)).resolve() if url.path else page, url.fragment)
        for url in map(urlsplit, addresses)
        if not url.scheme
    ]


def test_every_link_leads_somewhere():
    broken = [
        f"{page.relative_to(PROJECT)}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_every_page_and_picture_is_linked():
    linked = {target for page in PAGES for target, _ in links(page) if target != page}
    assert [path for path in DOCS.rglob("*.*") if path not in linked] == []
