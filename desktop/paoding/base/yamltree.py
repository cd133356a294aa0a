"""YAML 1.2 read into plain values that remember where they stand in the text."""

import re
import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, nodes
from ruamel.yaml.composer import Composer, MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError, YAMLError, YAMLWarning
from ruamel.yaml.reader import Reader, ReaderError

from paoding.base.errors import PaodingError, Problem
from paoding.base.files import MEGABYTE
from paoding.base.i18n import _

MAX_DEPTH = 50
MAX_MB = 2
MAX_VALUES = 200_000  # 2 MB can hold a million, which would take half a minute and most of a gigabyte
# What a Chinese keyboard or a paste from a web page leaves in place of YAML's own ": " and indentation.
_ODD_SPACE = "\u00a0\u3000"
_ODD_SYNTAX = re.compile(rf" *(?:- +)?(?:[{_ODD_SPACE}]|-[{_ODD_SPACE}]|[\w-]+(?:：|:[{_ODD_SPACE}]))")
_INDENT_OR_TAB = re.compile(r"(^[ \t]++(?=[^#\r\n\0]))|\t", re.MULTILINE)
_CORE = "tag:yaml.org,2002:"

# Re-using an anchor name is valid YAML, but ruamel.yaml prints a warning about it.
warnings.simplefilter("ignore", YAMLWarning)


@dataclass(frozen=True)
class Js:
    """A `!!js` expression. DSH evaluates it; we never do."""

    source: str


@dataclass(frozen=True)
class Node:
    value: "str | int | float | bool | Js | list[Node] | dict[str, Node] | None"
    line: int  # of its key, for a value in a mapping
    start: int = 0
    end: int = 0

    @property
    def mapping(self) -> "dict[str, Node]":
        return self.value if isinstance(self.value, dict) else {}

    @property
    def sequence(self) -> "list[Node]":
        return self.value if isinstance(self.value, list) else []

    @property
    def text(self) -> str | None:
        return self.value if isinstance(self.value, str) else None

    def __getitem__(self, key: str) -> "Node":
        """A missing key gives a null node, so that lookups can be chained."""
        return self.mapping.get(key) or Node(None, self.line)

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        return [node.plain() for node in self.value] if isinstance(self.value, list) else self.value


def parser_for(text: str) -> YAML:
    yaml = YAML(typ="safe", pure=True)  # the C parser rejects valid flow lists such as [npm:foo]
    if "\t" in text:
        yaml.Reader = _TabReader
    return yaml


def parse(text: str, path: Path) -> Node:
    """Read one document. An empty one is a null node."""
    yaml = parser_for(text)
    yaml.max_depth = MAX_DEPTH + 1  # it counts the innermost scalar as a level
    yaml.Composer = _CountingComposer
    try:
        root = yaml.compose(text)
    except _TooManyValuesError as error:
        message = _("The file is over the limit of {n} values.").format(n=MAX_VALUES)
        raise PaodingError(Problem.at(path, message)) from error
    except MaxDepthExceededError as error:
        raise PaodingError(Problem.at(path, _too_deep(), error.problem_mark.line + 1)) from error
    except MarkedYAMLError as error:
        raise PaodingError(_syntax_problem(error, text, path)) from error
    except ReaderError as error:
        message = _("The file holds a control character (U+{code:04X}). Remove it, and save the file as UTF-8.")
        line = text.count("\n", 0, error.position) + 1
        raise PaodingError(Problem.at(path, message.format(code=error.character), line)) from error
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:  # a bad \U escape or %YAML version
        raise PaodingError(Problem.at(path, _("This is not valid YAML: {cause}.").format(cause=error))) from error
    if root is None:
        return Node(None, 1)
    reader = _TreeReader(yaml, path, max(MAX_MB * MEGABYTE, len(text)))
    tree = reader.read(root, 0).node
    if reader.problems:
        raise PaodingError(*reader.problems)
    return tree


class _TabReader(Reader):
    """YAML and DSH take a tab as white space, except in indentation; ruamel.yaml refuses it nearly everywhere.

    Its scanner decides by `peek` and copies values by `prefix`, so the tabs in a value are kept.
    """

    @cached_property
    def _spaced(self) -> str:
        return _INDENT_OR_TAB.sub(lambda found: found[1] or " ", self.buffer)

    def peek(self, index: int = 0) -> str:
        return self._spaced[self.pointer + index]


class _TooManyValuesError(Exception):
    pass


class _CountingComposer(Composer):
    count = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.count += 1
        if self.count > MAX_VALUES:
            raise _TooManyValuesError
        return super().compose_node(parent, index)


def reads_as_alias() -> str:
    return _('A value that starts with "*" reads as a YAML alias. Put the value in quotes.')


def _reads_as_tag() -> str:
    return _('A value that starts with "!" reads as a YAML tag. Put the value in quotes.')


def odd_syntax() -> str:
    return _("This line has a full-width colon, or a full-width or no-break space. Type a plain one in its place.")


def _too_deep() -> str:
    return _("The nesting is over the limit of {n} levels.").format(n=MAX_DEPTH)


def _syntax_problem(error: MarkedYAMLError, text: str, path: Path) -> Problem:
    mark = error.problem_mark or error.context_mark
    # An open quote, bracket or key is noticed only later; the user needs the line that opened it.
    opened_earlier = ("quoted scalar", "flow sequence", "flow mapping", "simple key")
    if error.context_mark and any(kind in (error.context or "") for kind in opened_earlier):
        mark = error.context_mark
    if text[mark.index : mark.index + 1] == "\t":
        return Problem.at(path, _("YAML does not allow a tab here. Use spaces."), mark.line + 1)
    line = min(mark.line, text.rstrip().count("\n")) + 1
    # A line without a proper colon reads as the start of a long text, so the parser trips on the next one.
    written = [(number, one) for number, one in enumerate(text.split("\n")[:line], 1) if one.strip()[:1] not in "#"]
    for number, one in written[-2:]:
        if _ODD_SYNTAX.match(one):
            return Problem.at(path, odd_syntax(), number)
    if "undefined alias" in (error.problem or ""):  # its text would quote what may be a password
        return Problem.at(path, reads_as_alias(), line)
    if "tag" in f"{error.context} {error.problem}".split():
        return Problem.at(path, _reads_as_tag(), line)
    if "stream end" in (error.problem or "") or "end of stream" in (error.problem or ""):
        return Problem.at(path, _("This is not valid YAML: a bracket or a quote is never closed."), line)
    if (error.problem or "").startswith(("mapping values are not", "expected <block end>", "could not find expected")):
        message = _(
            'This is not valid YAML: check the indentation here, and that each key is followed by ": ". '
            "Quote a value that holds a colon."
        )
        return Problem.at(path, message, line)
    cause = ", ".join(part for part in (error.context, error.problem) if part)
    return Problem.at(path, _("This is not valid YAML: {cause}.").format(cause=cause), line)


@dataclass(frozen=True)
class _Measured:
    node: Node
    size: int  # with every alias written out
    height: int


class _TreeReader:
    """Reads each aliased node once, so that a billion laughs cost only their own text."""

    def __init__(self, yaml: YAML, path: Path, size_limit: int) -> None:
        self.problems: list[Problem] = []
        self._yaml, self._path, self._size_limit = yaml, path, size_limit
        self._seen: dict[int, _Measured] = {}

    def read(self, source: nodes.Node, depth: int) -> _Measured:
        if depth <= MAX_DEPTH and id(source) not in self._seen:
            self._seen[id(source)] = self._measure(source, depth)
        result = self._seen.get(id(source))
        if result is None or depth + result.height > MAX_DEPTH:
            raise PaodingError(self._problem(source, _too_deep()))
        if result.size > self._size_limit:
            message = _("With its aliases expanded, the file is over the size limit of {n} MB.").format(n=MAX_MB)
            raise PaodingError(self._problem(source, message))
        return result

    def _measure(self, source: nodes.Node, depth: int) -> _Measured:
        place = (source.start_mark.line + 1, source.start_mark.index, source.end_mark.index)
        if isinstance(source, nodes.ScalarNode):
            return _Measured(Node(self._scalar(source), *place), len(source.value) + 1, 0)
        if isinstance(source, nodes.SequenceNode):
            children = [self.read(item, depth + 1) for item in source.value]
            node, size = Node([child.node for child in children], *place), 1
        else:
            keys = [key for key, _value in source.value]
            children = [self.read(value, depth + 1) for _key, value in source.value]
            node, size = Node(self._mapping(keys, children), *place), 1 + sum(len(key.value) for key in keys)
        size += sum(child.size for child in children)
        return _Measured(node, size, 1 + max((child.height for child in children), default=0))

    def _mapping(self, keys: list[nodes.Node], values: list[_Measured]) -> dict[str, Node]:
        own: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for key, value in zip(keys, values, strict=True):
            if not isinstance(key, nodes.ScalarNode):
                self.problems.append(self._problem(key, _("A key must be plain text. Put this value in quotes.")))
            elif not key.style and key.value.startswith(tuple(_ODD_SPACE)):  # it looks indented, and is not
                self.problems.append(self._problem(key, odd_syntax()))
            elif key.tag == _CORE + "merge":
                for parent in value.node.sequence or [value.node]:
                    merged = parent.mapping | merged
            elif key.value in own:
                message = _('"{key}" is already set on line {line}.').format(key=key.value, line=own[key.value].line)
                self.problems.append(self._problem(key, message))
            else:
                own[key.value] = replace(value.node, line=key.start_mark.line + 1)
        return merged | own

    def _scalar(self, source: nodes.ScalarNode) -> "str | int | float | bool | Js | None":
        kind = str(source.tag).removeprefix(_CORE)
        if kind == "js":
            return Js(source.value)
        if kind in ("null", "bool", "int", "float"):
            try:
                value: int | float | bool | None = self._yaml.constructor.construct_object(source)
                return value
            except (ValueError, KeyError, IndexError):
                pass
        elif kind not in ("str", "timestamp", "value", "merge"):
            self.problems.append(self._problem(source, _reads_as_tag()))
        # Join the halves of an emoji escaped the JSON way; a lone half could never be saved as UTF-8.
        return str(source.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))

    def _problem(self, source: nodes.Node, message: str) -> Problem:
        return Problem.at(self._path, message, source.start_mark.line + 1)
