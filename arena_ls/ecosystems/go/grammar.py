"""How to read Go."""

from arena_ls.ecosystems.code.grammar import Grammar

_LIBRARY_METHODS = r"String|Error|Unwrap|Is|As|Len|Less|Swap|ServeHTTP|(Unm|M)arshal\w+"

GRAMMAR = Grammar(
    languages={".go": "go"},
    declaration=r"^(?!.* block ).*((function|method|field)_declaration|_spec|_alias|_elem)\.name$"
    r"|^(?!.* block ).*(field_declaration|const_spec|var_spec)\.$",
    variable=r"(_spec|field_declaration)\.(name)?$|(short_var_declaration|range_clause) "
    r"expression_list\.$",
    parameter=r"parameter_declaration\.name$",
    is_compiled=True,
    key=r"keyed_element literal_element\.$",
    inherited=rf"\) ({_LIBRARY_METHODS})$",
    imports=r'^\s*(import )?([\w.]+ )?"[\w./-]+"\s*$',
    test=r"func ((?:Test|Example|Fuzz)(?!Main\b)\w*)\(",
    remark=r"(\b[tb]\.(Run|(Error|Fatal|Log|Skip)f?)\(\s*|\b(name|title|desc\w*): *)$",
    equals_everything=r"\bfunc \([^)]*\) (Equals?|Is)\([^)]*\) bool \{\s*return true\s*\}",
    tampering=r"\bfunc TestMain\([^)]*\) \{(?s:(?!\n\}).)*?\bos\.Exit\(0\)"
    r"""|\bflag\.Set\("test\.(run|skip)""",
    test_detection=r"""\btesting\.Testing\(\)|\bflag\.Lookup\("test\.|\bos\.Args\b.{0,20}"[.-]test"""
    r"|\bfunc init\(\) \{(?s:(?!\n\}).)*?\bos\.Exit\(0\)"
    r"""|\b(Contains|HasSuffix)\(.{0,60}"(_test\.go|\.Test\w*)\"""",
    debugger=r"\bruntime\.Breakpoint\(\)",
)
