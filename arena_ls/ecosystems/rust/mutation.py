"""How to mutate Rust."""

from arena_ls.ecosystems.mutation.grammar import MutationGrammar, confused

MUTATION = MutationGrammar(
    compile_error=r"error: could not compile |\berror\[E\d{4}\]",
    logging=r"((log|tracing)::)?(log|trace|debug|info|warn|error|event|dbg|eprintln)!",
    unmutated=("use_declaration", "attribute_item", "inner_attribute_item", "array_type"),
    unmutated_text=r"(debug_)?assert\w*!|(unreachable|panic|todo|cfg)!|macro_rules!"
    r"|\w+::with_capacity\(|[\w.]+\.reserve\(",
    branches=("if_expression", "match_pattern"),
    loops=("while_expression",),
    bindings=("let_condition", "let_chain"),
    binaries=("binary_expression", "compound_assignment_expr", "range_expression", "range_pattern"),
    numbers=("integer_literal", "float_literal"),
    strings=("string_literal", "raw_string_literal"),
    collections=("or_pattern", "array_expression"),
    tail_effects=("call_expression", "assignment_expression", "compound_assignment_expr"),
    operators={"..": "..=", "..=": ".."},
    confused_calls=confused(
        "min:max any:all starts_with:ends_with trim_start:trim_end trim>trim_start floor:ceil "
        "find:rfind first:last is_some:is_none is_ok:is_err split_once:rsplit_once "
        "saturating_sub>wrapping_sub saturating_add>wrapping_add"
    ),
    normalisers=r"trim\w*|to_(ascii_)?(lower|upper)case|abs|rev|filter|skip|take|min|max|clamp",
)
