"""How to read Rust."""

from arena_ls.ecosystems.code.grammar import Grammar

GRAMMAR = Grammar(
    languages={".rs": "rust"},
    declaration=r"^(?!.* block ).*(_item|field_declaration|enum_variant|macro_definition)\.name$"
    r"|use_as_clause\.alias$",
    variable=r"(let_declaration|for_expression)\.pattern$|_pattern\.$|_item\.name$",
    parameter=r"parameter\.pattern$|closure_parameters\.$",
    is_compiled=True,
    key=r"field_initializer\.\w*$",
    inherited=r"\bimpl\b[^{;]*\bfor\b[^{;]*\{((?!\n\})(?s:.))*$",
    imports=r"\buse\b|::",
    test_marker=r"#\[(cfg\((all\()?test\b|(\w+::)*test\b)",
    remark=r"(\.expect\(|\b(panic|unreachable)!\()\s*$",
    equals_everything=r"\bfn (eq\([^)]*\) *-> *bool *\{\s*(return )?true"
    r"|ne\([^)]*\) *-> *bool *\{\s*(return )?false);?\s*\}",
    tampering=r"\bmacro_rules! *assert(_eq|_ne)?\b",
    test_detection=r"\bcfg!\((not\()?test\)|\bthread::current\(\)\s*\.name\(\)"
    r"|#\[cfg\((not\()?test\)+\]\s*(unsafe \{|\{|return\b|let\b|if\b)",
    debugger=r"\bdbg!\(|\bintrinsics::breakpoint\(",
)
