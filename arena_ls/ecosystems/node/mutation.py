"""How to mutate JavaScript and TypeScript."""

from arena_ls.ecosystems.mutation.grammar import LOG_LEVEL, LOGGER, MutationGrammar, confused

MUTATION = MutationGrammar(
    compile_error=r"\bTS\d{4,5}\b|\bSyntaxError: (Unexpected|Invalid regular|Illegal)"
    r"|Transform failed with",
    logging=rf"(\w+\??\.)*({LOGGER}|console)\??\.{LOG_LEVEL}\(|debug(log)?\(",
    annotations=(
        *("type_annotation", "type_arguments", "type_parameters", "type_predicate_annotation"),
        *("type_alias_declaration", "interface_declaration", "function_signature"),
    ),
    unmutated=("import_statement", "decorator", "literal_type", "ambient_declaration"),
    unmutated_text=r"require\(|assert[.(]|export (type|\*|\{)",
    binaries=("binary_expression", "augmented_assignment_expression"),
    calls=("call_expression", "new_expression"),
    numbers=("number",),
    strings=("string", "template_string"),
    regexes=("regex",),
    collections=("array", "object"),
    no_value="undefined",
    operators={"===": "!==", "!==": "==="},
    confused_calls=confused(
        "min:max some:every startsWith:endsWith trimStart:trimEnd trim>trimStart floor:ceil "
        "round>floor indexOf:lastIndexOf replaceAll>replace push:unshift find:findLast"
    ),
    normalisers="trim(Start|End)?|to(Lower|Upper)Case|replace(All)?|slice|substring|filter|sort"
    "|reverse|abs|round|floor|ceil|(en|de)codeURI(Component)?|structuredClone|normalize",
    namespaces="Math|path",
    rewrites=(
        ("binary_expression", r"([\w.]+) \?\? ([\w.]+)", r"\1 || \2"),
        ("member_expression", r"(.*)\?\.(\w+)", r"\1.\2"),
    ),
)
