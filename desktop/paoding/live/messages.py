"""A conversation's messages, made fit for a request with no tools."""

import re
import uuid
from collections.abc import Iterable, Iterator
from typing import Any

from paoding.live.conversations import Message

_TAGS = ("tool_call", "tool_use", "toolcall", "function_call", "function=", "invoke ", "invoke>", "dsml", "tool▁call")
_LEAD_IN = r"<[\s|｜]{0,4}(?:[a-z]{1,12}:)?"
_CODE_OR_MARKUP = re.compile(
    rf"(?P<fence>```|~~~).*?(?:(?P=fence)|\Z)|`[^`\n]*(?:`|\Z)|(?P<markup>{_LEAD_IN}(?:{'|'.join(_TAGS)}))",
    re.DOTALL | re.IGNORECASE,
)
_UNFINISHED_TAG = re.compile(r"<[\s|｜]{0,4}[\w:▁]{0,26}\Z")


def before_markup(text: str, *, unfinished: bool = False) -> str:
    """The text up to an imitated tool call; what follows one is invented. Markup that is quoted as code stays.

    While the text is `unfinished`, an ending that could still become markup is held back.
    """
    for found in _CODE_OR_MARKUP.finditer(text):
        if found["markup"]:
            return text[: found.start()]
    return _UNFINISHED_TAG.sub("", text) if unfinished else text


def user_message(text: str) -> Message:
    return {
        "id": str(uuid.uuid4()),
        "role": "user",
        "content": [{"type": "text", "text": text}],
        "source": {"kind": "user"},
    }


def split_at_open_calls(messages: list[Message]) -> tuple[list[Message], list[Message]]:
    """The history that can be sent as it is, and the rest: providers refuse a tool call that has no result yet."""
    last = next((index for index in reversed(range(len(messages))) if messages[index]["role"] == "assistant"), None)
    if last is None:
        return messages, []
    called = {block["id"] for block in messages[last]["content"] if block["type"] == "tool-call"}
    later = (part for message in messages[last + 1 :] for part in (message, *message["content"]))
    return (messages[:last], messages[last:]) if called - {part.get("toolCallId") for part in later} else (messages, [])


def transcript(messages: Iterable[Message]) -> str:
    """As plain text, without the system prompt and the model's reasoning."""
    spoken = ((message["role"], "\n".join(_texts(message["content"]))) for message in messages)
    return "\n\n".join(f"[{role}]\n{text}" for role, text in spoken if text and role != "system")


def _texts(blocks: Iterable[dict[str, Any]]) -> Iterator[str]:
    for block in blocks:
        if block["type"] == "text":
            yield block["text"]
        elif block["type"] == "tool-call":
            yield f"(called the tool {block['name']} with {block['arguments']})"
        elif block["type"] == "tool-result":
            yield "(tool result)"
            yield from _texts(block["content"])
        elif block["type"] in ("image", "file"):
            yield f"(an attached {block['type']})"


def printable(text: str) -> str:
    """A model's text must not be able to steer a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)
