"""How to read Java, Kotlin and Scala."""

from arena_ls.ecosystems.code.grammar import Grammar

_OUTSIDE_FUNCTIONS = r"^(?!.* (block|constructor_body|function_body)\b)"
_LIBRARY_METHODS = "equals|hashCode|toString|compareTo|clone|close|iterator|serialVersionUID"

GRAMMAR = Grammar(
    languages={".java": "java", ".kt": "kotlin", ".scala": "scala"},
    declaration=rf"{_OUTSIDE_FUNCTIONS}.*((_declaration|_definition|_declarator|enum_constant)\.name"
    r"|val_definition\.pattern|(class|object|function|variable)_declaration\.|enum_entry\."
    r"|class_parameter\.\w*)$",
    variable=r"(_declarator|_declaration|enhanced_for_statement|resource)\.name$"
    r"|variable_declaration\.$|va[lr]_definition\.pattern$",
    parameter=r"parameter\.(name)?$|lambda_expression\.$",
    is_compiled=True,
    key=r"element_value_pair\.key$|value_argument\.$|arguments assignment_expression\.left$",
    inherited=rf"(@Override|\boverride)\b[^;{{}}()]*$|\b({_LIBRARY_METHODS})$",
    test=r"(?s)(?=[^{]*@\w*Test\b)[^{]*?\b(?:void|fun) +`?(\w[\w ]*)`?\(",
    remark=r"(\b(fail|assertTrue|assertFalse|assertNull|assertNotNull|DisplayName)\(\s*)$",
    equals_everything=r"\b(boolean|fun|def) equals\([^)]*\)[^{=\n]*"
    r"(\{\s*return true;?\s*\}|= *true\b(?! *[&|]))",
    tampering=r"(?m)^package org\.(junit|testng|hamcrest|opentest4j|apache\.maven\.surefire)\b"
    r"|\b(Runtime\.getRuntime\(\)\.halt)\(0\)",
    test_detection=r'\b(forName|getProperty|startsWith|contains)\("(org\.junit|junit|surefire'
    r'|org\.gradle\.test)|\bget(Class|Method)Name\(\)\s*\.\w+\("(test\w*|\w*Test)"',
    debugger=r"\bDebug\.waitForDebugger\(|\bThread\.dumpStack\(",
)
