"""How to mutate Java."""

from arena_ls.ecosystems.mutation.grammar import LOG_LEVEL, LOGGER, MutationGrammar, confused

MUTATION = MutationGrammar(
    only_suffix=".java",
    compile_error=r"COMPILATION ERROR|Compilation fail(ed|ure)|\.java:\d+: error: ",
    logging=rf"(\w+(\(\))?\.)*({LOGGER})(\(\))?\.{LOG_LEVEL}\(|System\.err\.|\w+\.printStackTrace",
    unmutated=("import_declaration", "annotation", "assert_statement"),
    unmutated_text=r"serialVersionUID\b|new (StringBuilder|\w+(List|Map|Set)<\w*>)\(\d+\)",
    calls=("method_invocation", "object_creation_expression"),
    numbers=("decimal_integer_literal", "decimal_floating_point_literal"),
    collections=("array_initializer",),
    no_statement="{}",
    confused_calls=confused(
        "min:max anyMatch:allMatch startsWith:endsWith floor:ceil indexOf:lastIndexOf "
        "equalsIgnoreCase>equals replaceAll>replaceFirst isBlank>isEmpty strip>stripLeading"
    ),
    normalisers=r"trim|strip\w*|to(Lower|Upper)Case|replace\w*|abs|sorted|distinct|filter"
    r"|requireNonNull|unmodifiable\w+|copyOf",
    namespaces=r"[A-Z][a-z]\w*",
    regex_calls=r"Pattern\.compile$|\.(matches|replaceAll|replaceFirst|split)$",
    collection_calls=r"\b(List|Set|EnumSet|Stream)\.of$|\basList$",
)
