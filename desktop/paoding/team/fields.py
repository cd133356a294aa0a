"""Reading single values of the config file, and collecting what is wrong with them."""

import difflib
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from paoding.base.errors import Problem
from paoding.base.i18n import _, sentences
from paoding.base.yamltree import Node, odd_syntax

Choice = TypeVar("Choice", bound=str)
_MAX_SUGGESTIONS = 200


def fold(word: str) -> str:
    return word.strip().lower().replace("-", "_")


def with_suggestion(message: str, word: str, valid: Iterable[str]) -> str:
    """`message`, followed by the nearest valid spelling if there is one."""
    nearest = difflib.get_close_matches(word[:80], list(valid), n=1, cutoff=0.75)
    return sentences(message, _('Did you mean "{name}"?').format(name=nearest[0])) if nearest else message


def has_wide_comma(name: str) -> bool:
    """A Chinese keyboard types these, and YAML does not split at them."""
    return "，" in name or "、" in name


class Fields:
    """A value that cannot be used warns, unless doing without it would give an agent more tools: that is an error."""

    def __init__(self, path: Path, text: str = "") -> None:
        self.path, self._text = path, text
        self.errors: list[Problem] = []
        self.warnings: list[Problem] = []

    def refuse(self, node: Node, message: str) -> None:
        self.errors.append(Problem.at(self.path, message, node.line))

    def warn(self, node: Node, message: str) -> None:
        self.warnings.append(Problem.at(self.path, message, node.line))

    def suggest(self, message: str, word: str, valid: Iterable[str]) -> str:
        if has_wide_comma(word):
            return sentences(message, _("It reads as one name: separate names with a plain comma."))
        # Matching is slow enough to matter in a file with thousands of faults.
        if len(self.errors) + len(self.warnings) > _MAX_SUGGESTIONS:
            return message
        return with_suggestion(message, word.lower(), valid)

    def section(self, node: Node, keys: Collection[str]) -> dict[str, Node]:
        """The known keys of a mapping, in any letter case."""
        found: dict[str, Node] = {}
        for written, value in node.mapping.items():
            key = fold(written)
            if key in found:
                self.repeated(value, written, found[key])
            elif key in keys:
                found[key] = value
            else:
                message = _('"{key}" is not a setting here, and is ignored.').format(key=written)
                self.warn(value, self.suggest(message, key, keys))
        return found

    def repeated(self, node: Node, key: str, first: Node) -> None:
        self.refuse(node, _('"{key}" is already set on line {line}.').format(key=key, line=first.line))

    def text(self, key: str, node: Node | None) -> str | None:
        if node is None or node.value is None:
            return None
        if node.text is None:
            self.warn(node, _("{key} must be text, and is ignored. Put the value in quotes.").format(key=key))
        return node.text

    def label(self, key: str, node: Node | None, limit: int) -> str | None:
        """One trimmed line of text."""
        text = (self.text(key, node) or "").strip()
        length = len(text.encode("utf-16-le")) // 2  # as JavaScript counts
        if node and ("\n" in text or "\r" in text):
            self.refuse(node, _("{key} must be a single line.").format(key=key))
        elif node and length > limit:
            message = _("{key} has {length} characters, over the limit of {limit}.")
            self.refuse(node, message.format(key=key, length=length, limit=limit))
        return text or None

    def choice(self, key: str, node: Node | None, choices: Sequence[Choice]) -> Choice | None:
        if node is None or node.value in (None, ""):
            return None
        written = fold(node.text or "")
        chosen = next((choice for choice in choices if fold(choice) == written), None)
        if chosen is None:
            message = _("{key} must be one of {choices}, and is ignored.").format(key=key, choices=", ".join(choices))
            self.warn(node, self.suggest(message, written, choices))
        return chosen

    def switch(self, key: str, node: Node | None, *, default: bool) -> bool:
        if node and isinstance(node.value, bool):
            return node.value
        # YAML 1.2 reads these words as text, but nobody means them that way.
        word = self.choice(key, node, ("true", "false", "yes", "no", "on", "off"))
        return word in ("true", "yes", "on") if word else default

    def names(self, key: str, node: Node | None, *, limits_tools: bool = False) -> dict[str, Node]:
        """A list of names, each with the node that first gives it."""
        if node is None or node.value is None:
            return {}
        if not isinstance(node.value, list):
            example = f"{key}: [{node.text if node.text and len(node.text) < 60 else 'a, b'}]"
            if limits_tools:
                self.refuse(node, _("{key} must be a list, such as {example}").format(key=key, example=example))
            else:
                message = _("{key} is ignored because it is not a list. Write {example}")
                self.warn(node, message.format(key=key, example=example))
        found: dict[str, Node] = {}
        for item in node.sequence:
            if name := (item.text or "").strip():
                found.setdefault(name, item)
            elif limits_tools and isinstance(item.value, dict | list):
                self.refuse(item, _("Each item of {key} must be a plain name.").format(key=key))
            else:
                self.warn(item, _("An item of {key} is not a name, and is ignored.").format(key=key))
        return found

    def entries(self, key: str, node: Node | None, *, limits_tools: bool = False) -> dict[str, Node]:
        if node is None or node.value in (None, []):
            return {}
        if colon := re.match(r"[\w-]+([:：])", node.text or ""):  # one line, whose colon YAML did not take for one
            message = odd_syntax() if colon[1] == "：" else _('Put a space after the ":" on this line.')
            at_value = replace(node, line=self._text.count("\n", 0, node.start) + 1)
            (self.refuse if limits_tools else self.warn)(at_value, message)
        elif not isinstance(node.value, dict):
            if limits_tools:
                self.refuse(node, _('{key} must hold indented "key: value" lines.').format(key=key))
            else:
                self.warn(node, _('{key} is ignored because it does not hold "key: value" lines.').format(key=key))
        return node.mapping
