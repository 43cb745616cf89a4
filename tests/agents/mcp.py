#!/usr/bin/env python3
"""usage: mcp.py TOOL

An MCP server on the standard streams, which offers one tool of that name.
"""

import json
import sys
from typing import Any


def answer(tool: str, message: dict[str, Any]) -> str:
    """Returns the reply as JSON, or "" for a notification."""
    if "id" not in message:
        return ""
    reply = {"jsonrpc": "2.0", "id": message["id"]}
    if message["method"] == "initialize":
        reply["result"] = {
            "protocolVersion": message["params"]["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": tool, "version": "1"},
        }
    elif message["method"] == "tools/list":
        schema = {"type": "object", "properties": {}}
        reply["result"] = {"tools": [{"name": tool, "description": tool, "inputSchema": schema}]}
    else:
        reply["error"] = {"code": -32601, "message": "no such method"}
    return json.dumps(reply)


if __name__ == "__main__":
    for line in sys.stdin:
        if text := answer(sys.argv[1], json.loads(line)):
            print(text, flush=True)
