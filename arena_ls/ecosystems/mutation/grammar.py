"""What mutation needs to know of a language."""

from collections.abc import Mapping
from dataclasses import dataclass, field

LOGGER = r"_*(\w*_)?(log|logs|logger|logging|LOG|LOGGER)|\w*Log(ger)?"
"""A regex for what most languages call the object that logs."""
LOG_LEVEL = r"(?i:log|trace|debug|info|warn|warning|error|exception|critical|fine|severe)\w*"


@dataclass(frozen=True)
class MutationGrammar:
    """Kinds are tree-sitter's names for nodes. The defaults are those that most grammars share."""

    compile_error: str
    """A regex for the output of a build or a test run that could not compile the code."""
    only_suffix: str = ""
    """For an ecosystem whose other languages have other kinds."""

    logging: str = rf"(\w+(\(\))?(\.|->))*({LOGGER})(\(\))?(\.|->|::){LOG_LEVEL}\b"
    """A regex for the start of a call or a statement that only logs."""
    annotations: tuple[str, ...] = ()
    """Kinds that only state types."""
    docstrings: bool = False
    unmutated: tuple[str, ...] = ()
    """Kinds such as imports, in which a change is no plausible answer."""
    unmutated_text: str = r"(?!)"
    """The same, as a regex for the start of a node: assertions, and hints for speed."""

    branches: tuple[str, ...] = ("if_statement", "ternary_expression", "conditional_expression")
    loops: tuple[str, ...] = ("while_statement", "for_statement")
    bindings: tuple[str, ...] = ()
    """Conditions that also declare a name, and so cannot be replaced."""
    binaries: tuple[str, ...] = ("binary_expression", "assignment_expression")
    negations: tuple[str, ...] = ("unary_expression",)
    calls: tuple[str, ...] = ("call_expression",)
    numbers: tuple[str, ...] = ()
    strings: tuple[str, ...] = ("string_literal",)
    regexes: tuple[str, ...] = ()
    collections: tuple[str, ...] = ()
    """Kinds whose children are members, of which one can be dropped."""
    member_lists: tuple[str, ...] = ()
    """Kinds whose `value` is such a list, though a list of its kind elsewhere is not."""
    optional_arguments: tuple[str, ...] = ()
    effects: tuple[str, ...] = ("expression_statement",)
    """Statements that are there for their effect."""
    tail_effects: tuple[str, ...] = ()
    """Expressions that are such a statement with no semicolon, where their value is not used."""
    jumps: tuple[str, ...] = ("break_statement", "continue_statement")
    returns: tuple[str, ...] = ("return_statement",)
    throws: tuple[str, ...] = ("throw_statement",)

    true: str = "true"
    false: str = "false"
    never: str = "false"
    always: str = "true"
    """In these two, `{}` is the condition."""
    no_statement: str = ";"
    no_value: str | None = None
    """What any function may return, in a language that has such a value."""
    assignment_declares: bool = False
    operators: Mapping[str, str] = field(default_factory=dict)
    """Each of its own operators, with the one that it is mistaken for."""
    confused_calls: Mapping[str, str] = field(default_factory=dict)
    """The same for the names of functions and methods."""
    normalisers: str = r"(?!)"
    """A regex for the whole name of a call that returns much what it is given."""
    namespaces: str = r"(?!)"
    """A regex for a receiver that is a module, so that what is given is the first argument."""
    character_set_calls: str = r"(?!)"
    """A regex for a callee that takes a string as a set of characters."""
    regex_calls: str = r"(?i)regex"
    """A regex for a callee whose first argument is a pattern."""
    collection_calls: str = r"(?!)"
    """A regex for a callee whose arguments are members."""
    rewrites: tuple[tuple[str, str, str], ...] = ()
    """Other mistakes: a kind, a regex for its whole text, and the replacement."""


def confused(pairs: str) -> dict[str, str]:
    """`min:max` is a mistake both ways, and `strip>lstrip` one way."""
    found: dict[str, str] = {}
    for pair in pairs.split():
        first, second = pair.replace(">", ":").split(":")
        found |= {first: second, second: first} if ":" in pair else {first: second}
    return found
