"""How to mutate Go."""

from arena_ls.ecosystems.mutation.grammar import LOG_LEVEL, LOGGER, MutationGrammar, confused

MUTATION = MutationGrammar(
    compile_error=r"\[build failed\]|(?m:^\S+\.go:\d+:\d+: )",
    logging=rf"(\w+(\(\))?\.)*({LOGGER}|[skg]log|logrus)\.({LOG_LEVEL}|Print\w*|With\w*|V)\(",
    unmutated=("import_declaration", "type_declaration"),
    unmutated_text=r"make\(|time\.Sleep\(|\w+\.Grow\(|(defer )?[\w.]+\.R?(L|Unl)ock\(\)",
    loops=("for_clause",),
    binaries=("binary_expression", "assignment_statement"),
    numbers=("int_literal", "float_literal"),
    strings=("interpreted_string_literal", "raw_string_literal"),
    collections=("literal_value",),
    member_lists=("expression_case",),
    effects=(
        *("expression_statement", "assignment_statement", "inc_statement", "dec_statement"),
        "defer_statement",
    ),
    # The condition stays, since a variable that only it uses would stop the build.
    never="false && ({})",
    always="true || ({})",
    no_statement="{}",
    confused_calls=confused(
        "min:max Min:Max HasPrefix:HasSuffix TrimLeft:TrimRight TrimPrefix:TrimSuffix Floor:Ceil "
        "Trim>TrimLeft Index:LastIndex Before:After"
    ),
    normalisers=r"Trim\w*|To(Lower|Upper)|Replace(All)?|Clean|Clone|Abs|QuoteMeta",
    namespaces="strings|bytes|filepath|path|slices|maps|math|regexp",
    regex_calls=r"^regexp\.(Must)?(Compile|Match)",
    character_set_calls=r"\.(Trim(Left|Right)?|(Contains|Index)Any)$",
    rewrites=(("return_statement", r"(return (?:.*, )?)err", r"\1nil"),),
)
