"""How to read C and C++."""

from arena_ls.ecosystems.code.grammar import Grammar

_CHECKS = r"assert|(TEST_)?(ASSERT|EXPECT)\w*|REQUIRE|CHECK|RUN_TEST|strcmp|memcmp"

GRAMMAR = Grammar(
    languages={
        ".c": "c",
        **dict.fromkeys((".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx"), "cpp"),
    },
    declaration=r"^(?!.* (compound_statement|parameter_list) ).*(\.declarator"
    r"|(_def|_specifier|enumerator|alias_declaration|declarator qualified_identifier)\.name)$",
    variable=r"\.declarator$|(_def|enumerator)\.name$",
    parameter=r"parameter_list .*\.declarator$",
    is_compiled=True,
    key=r"field_designator\.$",
    inherited=r"\bmain$",
    imports=r"#\s*include\b",
    remark=r"\b(TEST_CASE|SECTION|SCENARIO|\w*FAIL\w*)\(\s*$",
    equals_everything=r"\boperator *==\s*\([^)]*\)[^{;]*\{\s*return (true|1);\s*\}",
    tampering=r"__attribute__ *\(\((con|de)structor\)\)[^{]*\{[^}]*\b_?[eE]xit\(0\)",
    test_detection=rf"# *(define|undef) +({_CHECKS})\b(\([^)]*\))? *(\(*(void\))?[01]\)*)? *(?=\n)"
    r'|\bgetenv\("(CTEST|GTEST)_',
    debugger=r"\b(__debugbreak|__builtin_debugtrap|DebugBreak)\(\)|\braise\(SIGTRAP\)",
)
