"""Renders a template as one page that needs no other file and can reach no network."""

import base64
import hashlib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from arena_ls.results import wording
from arena_ls.results.caveats.catalogue import allowed_by
from arena_ls.text.legible import abridged, legible, one_line
from arena_ls.text.phrases import counted, listed


def render(
    template: str,
    facts: Mapping[str, Any],
    *,
    nonce: str | None = None,
    editor_theme: bool = False,
    served: bool = False,
) -> str:
    """`served` pages link to each other, by the routes of `arena ui`."""
    style, script = _asset("page.css"), _asset("page.js")
    policy = [
        "default-src 'none'",
        f"style-src {_permit(style, nonce)}",
        f"script-src {_permit(script, nonce)}",
        "img-src data:",
        "base-uri 'none'",
        "form-action 'none'",
    ]
    return (
        _environment()
        .get_template(template)
        .render(
            facts,
            style=Markup(style),
            script=Markup(script),
            policy="; ".join(policy),
            nonce=nonce,
            editor_theme=editor_theme,
            served=served,
        )
    )


def _permit(source: str, nonce: str | None) -> str:
    if nonce:
        return f"'nonce-{nonce}'"
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _asset(name: str) -> str:
    return (files("arena_ls.reports.html") / "templates" / name).read_text(encoding="utf-8")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("arena_ls.reports.html"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: legible(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["wording"] = wording
    environment.filters.update(
        abridged=abridged,
        one_line=one_line,
        along=_along,
        prose=_prose,
        counted=counted,
        listed=listed,
        allowed_by=allowed_by,
    )
    return environment


def _along(share: float) -> str:
    """A place in a plot. Attributes, unlike inline styles, pass the content security policy."""
    return f"{100 * min(1.0, max(0.0, share)):.2f}%"


def _prose(text: str) -> Markup:
    """Shows as code what our own messages put between backticks."""
    parts = legible(text).split("`")
    if len(parts) % 2 == 0:
        return Markup.escape(legible(text))
    code = Markup("<code>{}</code>")
    return Markup().join(code.format(part) if n % 2 else part for n, part in enumerate(parts))
