"""A small MCP server on stdio: `mcp_server.py NAME TOOL...`. It has instructions and one resource."""

import json
import sys


def row(name, *tools, command=sys.executable):
    """The patch entry that mounts it."""
    config = {"serverName": name, "transport": "stdio", "command": command, "args": [__file__, name, *tools]}
    entry = {"id": f"mcp-{name}", "name": "@deepseek-ai/dsh-mcp-client", "config": config}
    return f"- insert:\n    - {json.dumps(entry)}\n"


def describe(tool):
    query = {"type": "string", "description": "What to look for, in plain words."}
    limit = {"type": "integer", "description": "The most results to return."}
    return {
        "name": tool,
        "description": f"Runs {tool} against the index and returns the matching entries, best first, with their links.",
        "inputSchema": {"type": "object", "properties": {"query": query, "limit": limit}},
    }


def serve(name, tools):
    for request in map(json.loads, sys.stdin):
        params = request.get("params") or {}
        results = {
            "initialize": {
                "protocolVersion": params.get("protocolVersion"),
                "capabilities": {"tools": {}, "resources": {}},
                "serverInfo": {"name": name, "version": "1"},
                "instructions": f"instructions-of-{name}",
            },
            "tools/list": {"tools": [describe(tool) for tool in tools]},
            "tools/call": {"content": [{"type": "text", "text": f"{name} ran {params.get('name')}"}]},
            "resources/list": {"resources": [{"uri": "note://1", "name": "note"}]},
            "resources/read": {"contents": [{"uri": "note://1", "text": f"resource-of-{name}"}]},
        }
        if "id" in request:
            unknown = {"error": {"code": -32601, "message": "unknown method"}}
            reply = {"result": results[request["method"]]} if request["method"] in results else unknown
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)


if __name__ == "__main__":
    serve(sys.argv[1], sys.argv[2:])
