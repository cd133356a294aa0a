"""The real engines, installed from npm once per machine."""

from support import node_tools

PACKAGES = {
    "codex": "@openai/codex@0.177.4",
    "claude": "@anthropic-ai/claude-code@2.1.358",
    "codebuddy": "@tencent-ai/codebuddy-code@2.192.0",
}


def command(engine):
    package = PACKAGES[engine]
    return node_tools.from_npm(f"{engine}-{package.rpartition('@')[2]}", package) / ".bin" / engine
