"""How to mutate C and C++."""

from arena_ls.ecosystems.mutation.grammar import LOG_LEVEL, LOGGER, MutationGrammar, confused

MUTATION = MutationGrammar(
    compile_error=r":\d+: (fatal )?error: |undefined reference to |: error C\d{4}",
    logging=rf"(\w+(\(\))?(\.|->))*({LOGGER}|spdlog)(\.|->|::|_){LOG_LEVEL}\("
    r"|(\w+_)?[DV]?(LOG|TRACE|DEBUG)\w*\(|syslog\(|fprintf\(stderr|(std::)?c(err|log) <<",
    unmutated=("preproc_include", "static_assert_declaration", "attribute_declaration"),
    # No test can be relied on to notice memory that is not freed.
    unmutated_text=r"(\w+_)?(assert|ASSERT)\(|free\(|delete\b|\(void\)|[\w.]+\.reserve\(",
    numbers=("number_literal",),
    collections=("initializer_list",),
    never="0",
    always="1",
    confused_calls=confused(
        "strcasecmp>strcmp strncasecmp>strncmp strchr:strrchr floor:ceil "
        "min:max find:rfind any_of:all_of"
    ),
    normalisers="to(lower|upper)|f?abs",
    namespaces="std",
    character_set_calls=r"(strc?spn|strpbrk|_of)$",
)
