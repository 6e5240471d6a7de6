"""The house rule that the package never calls `print`. The report is SARIF."""

import ast
import json
import sys
from pathlib import Path


def findings(path):
    for node in ast.walk(ast.parse(path.read_bytes(), str(path))):
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "print":
            place = {
                "artifactLocation": {"uri": path.as_posix()},
                "region": {"startLine": node.lineno},
            }
            yield {
                "ruleId": "no-print",
                "level": "error",
                "message": {"text": "Log this instead of printing it."},
                "locations": [{"physicalLocation": place}],
            }


results = [each for path in sorted(Path("courier").rglob("*.py")) for each in findings(path)]
run = {"tool": {"driver": {"name": "house-rules"}}, "results": results}
print(json.dumps({"version": "2.1.0", "runs": [run]}, indent=2))
sys.exit(1 if results else 0)
