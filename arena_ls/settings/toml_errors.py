"""TOML's syntax errors, in terms of what the author typed. No message quotes a value."""

import re
import unicodedata

from arena_ls.pack.findings import Edit, Finding, Fix, Rule, Span, replacement

TOML_SYNTAX = Rule(
    "toml-syntax",
    "error",
    "`arena.toml` is not valid TOML, so none of it is read.",
    "Where the cause is plain: straighten or add the quotes, or replace the character.",
)

_LONGEST_LINE = 2000
_STRAIGHT = dict.fromkeys("\u201c\u201d\u201e", '"') | dict.fromkeys("\u2018\u2019", "'")
_CODE_AND_COMMENT = re.compile(r"""((?:"(?:[^"\\]|\\.)*"|'[^']*'|[^#])*).*""", re.DOTALL)
_STRING = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'""")
_ASSIGNMENT = re.compile(r"""\s*(?:[\w.-]+|"[^"]*")\s*([=:])\s*(.*?)\s*""")


def explain(text: str, offset: int, cause: str) -> Finding:
    """`offset` and `cause` are the parser's own."""
    start = text.rfind("\n", 0, offset) + 1
    line = text[start : start + _LONGEST_LINE].partition("\n")[0].removesuffix("\r")
    if "\r" in line:
        ends = tuple(Edit(*found.span(), "\n") for found in re.finditer(r"\r(?!\n)", text))
        message = "Lines end with a lone carriage return. Save the file with LF or CRLF endings."
        return TOML_SYNTAX.at(ends[0], message, Fix("End the lines with LF", ends))
    if line.startswith("\ufeff") and start == 0:
        start, line = 1, line[1:]
    code = _CODE_AND_COMMENT.sub(r"\1", line).rstrip(" \t")
    known = _odd_character(code, start) or _foreign_syntax(code, start, cause)
    token = re.compile(r"\S{1,80}").match(text, offset)
    whole = Span(start + len(code) - len(code.lstrip()), start + len(code))
    where = Span(*token.span()) if token and not cause.startswith("Cannot") else whole
    if cause.startswith(("Cannot overwrite", "Cannot declare")):
        return TOML_SYNTAX.at(whole, "This is already set above. Remove or rename one of the two.")
    return known or TOML_SYNTAX.at(where, f"Not valid TOML: {cause}.")


def _odd_character(code: str, start: int) -> Finding | None:
    """What word processors and web pages put in the place of quotes and spaces."""
    outside = _STRING.sub(lambda string: "_" * len(string[0]), code)
    if quotes := [
        Edit(start + at, start + at + 1, _STRAIGHT[character])
        for at, character in enumerate(outside)
        if character in _STRAIGHT
    ]:
        message = "TOML needs straight quotes, and these are curly."
        return TOML_SYNTAX.at(quotes[0], message, Fix("Use straight quotes", tuple(quotes)))
    spaces = [
        Edit(start + at, start + at + 1, " " if character.isspace() else "")
        for at, character in enumerate(outside)
        if not character.isascii() and unicodedata.category(character) in ("Zs", "Zl", "Cf")
    ]
    if not spaces:
        return None
    first = code[spaces[0].start - start]
    message = f"TOML does not allow this {unicodedata.name(first).lower()} (U+{ord(first):04X})."
    return TOML_SYNTAX.at(spaces[0], message, Fix("Use plain spaces", tuple(spaces)))


def _foreign_syntax(code: str, start: int, cause: str) -> Finding | None:
    """Habits from YAML, Python and Windows."""
    if code in ("---", "...") or code.startswith("```"):
        marker = Span(start, start + len(code))
        what = "Markdown code fence" if code[0] == "`" else "YAML document marker"
        message = f"This is a {what}. TOML has none."
        return TOML_SYNTAX.at(marker, message, replacement("Remove it", marker, ""))
    if "Unescaped" in cause or "hex value" in cause:
        for string in _STRING.finditer(code):
            if string[0][0] == '"' and re.search(r'\\[^\\"]', string[0].replace("\\\\", "")):
                where, inner = Span(start + string.start(), start + string.end()), string[0][1:-1]
                is_safe = not re.search(r"""'|\\[\\"]""", inner)
                return TOML_SYNTAX.at(
                    where,
                    "In double quotes a backslash starts an escape. Use single quotes.",
                    replacement("Use single quotes", where, f"'{inner}'") if is_safe else None,
                )
    assignment = _ASSIGNMENT.fullmatch(code)
    if assignment is None:
        return None
    sign, value = (Span(start + assignment.start(n), start + assignment.end(n)) for n in (1, 2))
    typed = assignment[2]
    if assignment[1] == ":":
        message = "TOML writes `key = value`, not `key: value`."
        return TOML_SYNTAX.at(sign, message, replacement("Change to =", sign, " ="))
    if not typed:
        return TOML_SYNTAX.at(sign, "A value must follow `=` on the same line.")
    if typed.lower() in ("true", "false") and not typed.islower():
        fix = replacement(f"Change to {typed.lower()}", value, typed.lower())
        return TOML_SYNTAX.at(value, f"TOML writes `{typed.lower()}` in lower case.", fix)
    if re.fullmatch(r"""["'][^"']*""", typed):
        fix = replacement("Close the quote", Span(value.end, value.end), typed[0])
        return TOML_SYNTAX.at(value, f"This `{typed[0]}` is never closed.", fix)
    if re.fullmatch(r"""[^\W\d][^"'\\]*""", typed) and cause == "Invalid value":
        fix = replacement("Put the value in quotes", value, f'"{typed}"')
        return TOML_SYNTAX.at(value, "Text needs quotes in TOML.", fix)
    return None
