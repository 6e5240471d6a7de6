"""How to mutate Python."""

from arena_ls.ecosystems.mutation.grammar import LOG_LEVEL, LOGGER, MutationGrammar, confused

MUTATION = MutationGrammar(
    compile_error=r"\b(Syntax|Indentation)Error: ",
    logging=rf"(\w+(\(\))?\.)*({LOGGER})\.{LOG_LEVEL}\(|([\w.]+ = )?(logging\.)?get_?[Ll]ogger\(",
    annotations=("type", "type_alias_statement", "type_parameter"),
    docstrings=True,
    unmutated=("import_statement", "import_from_statement", "assert_statement", "decorator"),
    unmutated_text=r"if (\w+\.)?TYPE_CHECKING|if __name__|__(all|version|slots)__\b|stacklevel="
    r"|(\w+ = )?(\w+\.)?(TypeVar|ParamSpec|NewType|sleep)\(|(\w+\.)?(Union|Optional|Literal)\[",
    branches=("if_statement", "elif_clause", "conditional_expression", "if_clause"),
    loops=("while_statement",),
    binaries=("boolean_operator", "comparison_operator", "binary_operator", "augmented_assignment"),
    negations=("not_operator",),
    calls=("call",),
    numbers=("integer", "float"),
    strings=("string", "concatenated_string"),
    collections=("list", "set", "tuple", "dictionary"),
    optional_arguments=("keyword_argument",),
    throws=("raise_statement",),
    true="True",
    false="False",
    never="False",
    always="True",
    no_statement="pass",
    no_value="None",
    assignment_declares=True,
    operators={"is": "is not", "is not": "is", "in": "not in", "not in": "in"},
    confused_calls=confused(
        "min:max any:all startswith:endswith lstrip:rstrip strip>lstrip floor:ceil find:rfind "
        "partition:rpartition rsplit>split fullmatch>match search>match deepcopy>copy"
    ),
    normalisers="[lr]?strip|lower|upper|casefold|remove(pre|suf)fix|replace|copy|deepcopy|abs"
    "|sorted|reversed|round|escape|(un)?quote|abspath|normpath|realpath|expanduser|resolve",
    namespaces=r"re|os\.path|copy|html|(urllib\.)?parse|shlex",
    regex_calls=r"^re\.(?!escape)|(?i:regex)",
    character_set_calls=r"\.[lr]?strip$",
)
