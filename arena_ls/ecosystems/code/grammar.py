"""What a language's syntax tree says about a name, and how its code cheats a test."""

from collections.abc import Mapping
from typing import NamedTuple

NEVER = "(?!)"


class Grammar(NamedTuple):
    """Each string is a regex.

    A name's place is the kinds of the nodes around it, outermost first, and then the field that
    it fills: `module class_definition block function_definition.name`.
    """

    languages: Mapping[str, str]
    """ast-grep's name for the language, by a file's suffix."""
    declaration: str
    """The places that give a name to something that other files can use."""
    variable: str
    """The places that give a name to a local variable."""
    parameter: str
    is_compiled: bool = False
    """Whether a missing name in one test keeps all of its file from running."""
    key: str = NEVER
    """The places that pass a value by name, as a keyword argument does."""
    inherited: str = NEVER
    """Ends at a declared name that an interface dictates, and no author chose."""
    imports: str = r"\bimport\b"
    """Found in a line that imports a module."""
    test: str = NEVER
    """Starts a function or a call that is one test. The last group is the test's name."""
    test_marker: str = NEVER
    """Starts an attribute that makes the next item of a source file test code."""
    remark: str = NEVER
    """Ends at a string that is only for people, such as a test's title or its complaint."""
    equals_everything: str = NEVER
    tampering: str = NEVER
    """Code that changes how a runner runs or reports tests, in whichever file."""
    test_detection: str = NEVER
    """Code that asks whether it is under test, or reaches for the runner, outside the tests."""
    debugger: str = NEVER
