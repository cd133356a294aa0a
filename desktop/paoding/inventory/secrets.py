"""Keeping the keys in a user's patch files out of whatever a server or DSH prints about them."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

from paoding.host.processes import redact

SECRET_NAME = re.compile(r"key|pass|secret|token|auth|credential|cookie", re.IGNORECASE)
_CARRIERS = ("env", "headers", "url", "baseURL")
_SHORTEST = 6
_PLAIN_WORD = re.compile(r"[a-z]{,11}")  # such as MODE: search, which would be masked in every sentence
_KEY_LIKE = re.compile(r"\b(?:sk|tvly|ghp|gho|github_pat|glpat|xox[a-z]|npm|hf)[-_](?=[\w-]*\d)[\w-]{12,}")


def secrets_in(value: Any, *, hidden: bool = False) -> Iterator[str]:
    """Every text in a row or a config that could be a secret."""
    if isinstance(value, dict):
        for key, item in value.items():
            is_secret = key in _CARRIERS or (SECRET_NAME.search(key) and not key.endswith("Env"))
            if is_secret or not (isinstance(item, str) and _PLAIN_WORD.fullmatch(item)):
                yield from secrets_in(item, hidden=hidden or bool(is_secret))
    elif isinstance(value, list):
        for before, item in zip([None, *value], value, strict=False):
            after_flag = isinstance(before, str) and re.fullmatch(r"-[\w-]+", before) and SECRET_NAME.search(before)
            carries_one = isinstance(item, str) and re.search(rf"(?i)://|({SECRET_NAME.pattern})\w*[=:]", item)
            yield from secrets_in(item, hidden=hidden or bool(after_flag or carries_one))
    elif hidden and isinstance(value, str | int) and not os.path.isdir(text := str(value)):  # noqa: PTH112 - never raises
        yield text
        # A server may echo just the token of a header or an address.
        yield from (part for part in re.split(r"[\s/?&=:@]+", text) if len(part) >= 12 or SECRET_NAME.search(part))


def secrets_in_environment() -> list[str]:
    return [value for name, value in os.environ.items() if SECRET_NAME.search(name) and not os.path.isabs(value)]  # noqa: PTH117


def mask(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted({secret for secret in secrets if len(secret) >= _SHORTEST}, key=len, reverse=True):
        text = text.replace(secret, "***")
    return _KEY_LIKE.sub("***", redact(text))
