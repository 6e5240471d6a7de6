"""The regex dialect: JavaScript's, with the flags `gimsuy`."""

import re

import regress

FLAGS = "gimsuy"

_MODIFIERS = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|(\(\?(?:P[<=]|[a-zA-Z-]+[:)]))", re.DOTALL)


def flags_problem(flags: str) -> str | None:
    for index, flag in enumerate(flags):
        if flag not in FLAGS:
            return f"`{flag}` is not a regex flag; use letters from `{FLAGS}`."
        if flag in flags[:index]:
            return f"The flag `{flag}` is given twice."
    return None


def regex_problem(pattern: str, flags: str) -> str | None:
    """Why the pattern is no JavaScript regex. It is only compiled, which is always quick."""
    for found in _MODIFIERS.finditer(pattern):
        if found[1] and found[1].startswith("(?P"):
            return (
                "JavaScript writes a named group as `(?<name>...)`, and `\\k<name>` to refer to it."
            )
        if found[1]:
            return f"`{found[1]}` is not supported; put flags in `flags`."
    try:
        regress.Regex(pattern, "".join(flag for flag in "imsu" if flag in flags))
    except regress.RegressError as error:
        return f"This is not a valid JavaScript regex: {str(error).lower()}."
    except UnicodeError:
        return "The pattern holds half of a surrogate pair; write it as a `\\u` escape."
    return None
