"""Making a config file say what a form says, by changing as little of it as possible."""

import codecs
import json
from pathlib import Path
from typing import Any

from ruamel.yaml.error import YAMLError

from paoding.base.errors import PaodingError, Problem
from paoding.base.files import decode
from paoding.base.i18n import _
from paoding.team.form import Form, is_entry, is_within, moved, read_form, settled, spell, subtree, within_team, without
from paoding.team.model import CONFIGURABLE_ROLES
from paoding.team.splice import Key, Splicer


def rewrite(data: bytes, wanted: Form, path: Path) -> bytes:
    """The result has been read back and found equal to `wanted`."""
    goal = settled(wanted)
    # A `|` block reads well, but can swallow a comment below it. Quoted text cannot.
    for literal in (True, False):
        try:
            result, present = data, read_form(data, path)
            # A second pass mends a `|` block that ended the file, and so gained a line end.
            for form in (wanted, goal):
                if present != form:
                    text = decode(result, path)
                    newline = "\r" if "\r" in text and "\n" not in text else "\n"  # the splicer knows LF and CRLF
                    splicer = Splicer(text.replace(newline, "\n"), spell, literal=literal)
                    _edit(splicer, present, form)
                    result = _encoded_like(data, splicer.text.replace("\n", newline))
                    present = read_form(result, path)
                if present == goal:
                    return result
                if literal:
                    break
        except (PaodingError, YAMLError):
            read_form(data, path)  # if the fault was there before, it is the one to report
    message = _("The change could not be written without disturbing the rest of the file. Make it in a text editor.")
    raise PaodingError(Problem.at(path, message))


def _edit(splicer: Splicer, present: Form, wanted: Form) -> None:
    present = _match_entries(splicer, present, wanted)
    changes: dict[Key, Any] = {key: None for key in present if key not in wanted}
    added = [key for key in wanted if is_entry(key) and key not in present]
    for key, value in wanted.items():
        if any(is_within(key, top) and key != top for top in added):
            continue
        if key in added:
            changes[key] = _nested(wanted, key)
        elif not is_entry(key) and present.get(key) != value:
            changes[key] = value
        if within_team(key) == ("main_agent_extra",) and key not in present:
            changes[*key[:-1], "has_main_agent_extra"] = None  # the npm plugin's switch, which would mute the list
    splicer.change(changes, _is_only_a_holder)


def _match_entries(splicer: Splicer, present: Form, wanted: Form) -> Form:
    """Drop and rename workspaces and roles. Returns what the text then says."""
    moves = {
        (*key[:-1], origin): key
        for key, origin in wanted.items()
        if is_entry(key) and isinstance(origin, str) and (*key[:-1], origin) in present
    }
    moves |= {key: key for key, origin in wanted.items() if key in moves and origin == key[-1]}
    moves |= {key: key for key in wanted if is_entry(key) and key in present and key not in (*moves, *moves.values())}
    for key in [key for key in present if is_entry(key) and key not in moves]:
        if key in present:
            splicer.drop(key, with_emptied=_is_only_a_holder)
            present = without(present, key)
    renamed = [(old, new) for old, new in moves.items() if old != new and old in present]
    # Through names that nothing else has, since two roles may have swapped theirs.
    steps = [(old, (*old[:-1], f"renamed {number}")) for number, (old, _new) in enumerate(renamed)]
    steps += [(step[1], new) for step, (_old, new) in zip(steps, renamed, strict=True)]
    for old, new in steps:
        splicer.rename(old, new[-1])
        present = moved(present, old, new)
    return present


def _is_only_a_holder(key: Key) -> bool:
    place = within_team(key)
    return len(place) == 1 or (len(place) == 2 and place[1] in CONFIGURABLE_ROLES)


def _nested(form: Form, top: Key) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for key, value in subtree(form, top).items():
        branch = tree
        for name in key[len(top) : None if is_entry(key) else -1]:
            branch = branch.setdefault(name, {})
        if not is_entry(key):
            branch[key[-1]] = value
    return tree


def _encoded_like(original: bytes, text: str) -> bytes:
    if original.startswith(codecs.BOM_UTF16_BE):
        return codecs.BOM_UTF16_BE + text.encode("utf-16-be")
    return text.encode(json.detect_encoding(original))
