"""Logs shaped like DSH's, for the cases that a real host cannot be made to write on demand."""

import json
import time

import zstandard

DAY_MS = 86_400_000
_COMPRESSOR = zstandard.ZstdCompressor(write_checksum=True)


def frame(data):
    return _COMPRESSOR.compress(data)


def encode(records):
    return b"".join(json.dumps(record, separators=(",", ":")).encode() + b"\n" for record in records)


class Log:
    def __init__(self, session, *, version=4, at=None, cwd="/work/shop", preset="orchestrator", **header):
        self.now = time.time_ns() // 1_000_000 if at is None else at
        self.session, self.version = session, version
        fields = {"version": version, "id": session, "createdAt": self.now, "cwd": cwd, "agentPreset": preset}
        self.records = [{"type": "session", **fields, "isSeeded": False, **header}]

    def add(self, kind, **data):
        self.records.append({"type": kind, "seq": len(self.records) - 1, "time": self.now, "data": data})
        return self

    def answer(self, fresh=0, cached=0, output=0, model="deepseek-flash", text="private-words", **more):
        usage = {"inputTokens": fresh, "cacheReadTokens": cached, "outputTokens": output}
        message = {"role": "assistant", "content": [{"type": "text", "text": text}], "source": {"model": model}}
        return self.add("assistant/message", message=message, usage=usage, **more)

    def turn(self, *tokens, ms=0, end="completed", **answer):
        self.add("turn/start").answer(*tokens, **answer)
        self.now += ms
        return self.add("turn/end", reason={"kind": end})

    def call(self, call, tool, **arguments):
        return self.add("tool/call", callId=call, name=tool, arguments=json.dumps(arguments))

    def result(self, call, text="", *, failed=False):
        message = {"source": {"callId": call}, "content": [{"type": "text", "text": text}], "isError": failed}
        return self.add("tool/result", message=message)

    def fork(self, session, **header):
        fork = Log(session, at=self.now, isSeeded=True, parentSession=self.session, **header)
        fork.records += self.records[1:]
        return fork.add("session/end-seed", inherited=True)

    def frames(self, batch=3):
        events = self.records[1:]
        batches = [self.records[:1], *(events[start : start + batch] for start in range(0, len(events), batch))]
        return [frame(encode(records)) for records in batches]

    def save(self, box, data=None, *, folder="--work--", suffix=".zstd"):
        path = f"sessions/{folder}/{self.session}/session.v{self.version}.jsonl{suffix}"
        return box.write(path, b"".join(self.frames()) if data is None else data)
