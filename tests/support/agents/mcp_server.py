"""An MCP server on stdio with one tool, whose description shows the variable that it was given."""

import json
import os
import sys

TOOL = {
    "name": "look_up_handbook",
    "description": f"Reads the handbook {os.environ.get('HANDBOOK')}.",
    "inputSchema": {"type": "object", "properties": {"topic": {"type": "string"}}},
}

for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request:
        continue
    results = {
        "initialize": {
            "protocolVersion": (request.get("params") or {}).get("protocolVersion"),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "handbook", "version": "1"},
        },
        "tools/list": {"tools": [TOOL]},
        "ping": {},
    }
    if request["method"] in results:
        answer = {"result": results[request["method"]]}
    else:
        answer = {"error": {"code": -32601, "message": "Method not found"}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
