"""The scripted model with a meter: every answer reports token counts that no other answer has."""

import json
import re
from dataclasses import dataclass

from support.model import ScriptedModel, chat_stream, messages_stream

REFUSE = "scripted-refusal"


@dataclass(frozen=True)
class Bill:
    session: str
    model: str
    input: int
    cache_read: int
    output: int


class MeteredModel(ScriptedModel):
    """It refuses a conversation that says REFUSE, and makes the calls in `alongside` together with its next one."""

    def __init__(self):
        super().__init__()
        self.bills, self.alongside = [], []

    def answer(self, path, session, body):
        if any(REFUSE in json.dumps(message) for message in body["messages"] if message["role"] == "user"):
            return _refusal(path)
        stream = super().answer(path, session, body)
        with self._lock:
            while self.alongside:
                stream = _with_call(stream, path, len(self.alongside), self.alongside.pop())
            n = len(self.bills) + 1
            bill = Bill(session, body["model"], 1000 + 7 * n * n, 3000 + 131 * n, 10 + 3 * n)
            self.bills.append(bill)
        return re.sub(r'"usage": \{[^}]*\}', lambda _match: f'"usage": {json.dumps(_usage(path, bill))}', stream)


def _with_call(stream, path, index, call):
    if path.endswith("/messages"):
        marker, added = '"index": ', messages_stream("", call).split("\n\n")[1:4]
    else:
        marker, added = '"tool_calls": [{"index": ', chat_stream("", call).split("\n\n")[:1]
    events = stream.split("\n\n")
    events[-3:-3] = [event.replace(f"{marker}0", f"{marker}{index}") for event in added]
    return "\n\n".join(events)


def _usage(path, bill):
    if path.endswith("/messages"):
        return {"input_tokens": bill.input, "cache_read_input_tokens": bill.cache_read, "output_tokens": bill.output}
    prompt = bill.input + bill.cache_read
    return {
        "prompt_tokens": prompt,
        "prompt_cache_hit_tokens": bill.cache_read,
        "prompt_cache_miss_tokens": bill.input,
        "completion_tokens": bill.output,
        "total_tokens": prompt + bill.output,
    }


def _refusal(path):
    if path.endswith("/messages"):
        error = {"type": "error", "error": {"type": "invalid_request_error", "message": "refused"}}
        return f"event: error\ndata: {json.dumps(error)}\n\n"
    return "data: {not json\n\n"
