"""The config as a flat form: one value for each setting that the file holds, under its usual spelling.

A workspace or a role of one's own also has a key to itself. Its value is the name that the file knows it by
("" for a new one), which is how a renamed role keeps its comments and unknown keys.
"""

from collections.abc import Iterator
from pathlib import Path

from paoding.base import yamltree
from paoding.base.errors import PaodingError, Problem
from paoding.base.files import decode
from paoding.base.i18n import _
from paoding.team import tools
from paoding.team.fields import Fields, fold
from paoding.team.model import CONFIGURABLE_ROLES
from paoding.team.parse import ROLE_KEYS, TEAM_KEYS
from paoding.team.splice import Key

Value = str | bool | tuple[str, ...]  # a list is kept sorted; the file keeps its own order
Form = dict[Key, Value]

CHOICES = {
    "patch_layer": ("home", "profile"),
    "start_mode": ("fresh", "fork"),
    "background_mode": ("one-shot", "continuable"),
}
_VERBATIM = ("persona", "main_agent_persona_extra")
_LISTS = (
    "tools",
    "roles_remove",
    "main_agent_extra",
    "main_agent_remove",
    "main_agent_skills",
    "main_agent_skills_inline",
)


def team_key(workspace: str | None) -> Key:
    return ("workspaces", workspace) if workspace else ()


def within_team(key: Key) -> Key:
    return key[2:] if key[:1] == ("workspaces",) and len(key) > 1 else key


def is_entry(key: Key) -> bool:
    """Whether this is the key of a workspace or of a role, and not of a setting."""
    return (len(key) == 2 and key[0] == "workspaces") or (len(within_team(key)) == 2 and key[-2] == "roles")


def is_within(key: Key, top: Key) -> bool:
    return key[: len(top)] == top


def subtree(form: Form, top: Key) -> Form:
    return {key: value for key, value in form.items() if is_within(key, top)}


def without(form: Form, top: Key) -> Form:
    return {key: value for key, value in form.items() if not is_within(key, top)}


def moved(form: Form, old: Key, new: Key) -> Form:
    return {new + key[len(old) :] if is_within(key, old) else key: value for key, value in form.items()}


def workspaces(form: Form) -> list[str]:
    return [key[1] for key in form if len(key) == 2 and key[0] == "workspaces"]


def settled(form: Form) -> Form:
    """As it will read back once it is saved."""
    return {key: key[-1] if is_entry(key) else value for key, value in form.items()}


def spell(parent: Key, written: str) -> str:
    """The usual spelling of a key, or of a list's item, that stands under `parent`."""
    place = within_team(parent)
    if place == ("roles",):
        return written.lower() if written.lower() in CONFIGURABLE_ROLES else written
    if place == ("skills",):
        return written
    if place in (("workspaces",), ("main_agent_skills",), ("main_agent_skills_inline",)):
        return written.strip()
    if not place or place == ("roles_remove",) or is_entry(parent):
        return fold(written)
    return tools.usual_spelling(written.strip())


def read_form(data: bytes, path: Path) -> Form:
    """It takes any YAML mapping, so that the editor can mend a config that is refused for what it says."""
    root = yamltree.parse(decode(data, path), path)
    if root.value is not None and not isinstance(root.value, dict):
        raise PaodingError(Problem.at(path, _('The config must be a mapping of "key: value" lines.'), root.line))
    top = _children((), root)
    form = {**dict(_settings((), top, ("profile", "patch_layer"))), **dict(_team((), top))}
    if not Fields(path).switch("short_wording", top.get("short_wording"), default=True):
        form["short_wording",] = False
    for name, node in _children(("workspaces",), top.get("workspaces")).items():
        if name and name.isprintable() and isinstance(node.value, dict):
            key = team_key(name)
            form |= {key: name, **dict(_team(key, _children(key, node)))}
    return form


def _children(key: Key, node: yamltree.Node | None) -> dict[str, yamltree.Node]:
    return {spell(key, written): child for written, child in node.mapping.items()} if node else {}


def _team(key: Key, section: dict[str, yamltree.Node]) -> Iterator[tuple[Key, Value]]:
    flag = section.get("has_main_agent_extra")
    ignored = ("roles", "skills", "main_agent_extra" if flag and flag.value is not True else "")
    yield from _settings(key, section, tuple(name for name in TEAM_KEYS if name not in ignored))
    for role, node in _children((*key, "roles"), section.get("roles")).items():
        role_key = (*key, "roles", role)
        if role not in CONFIGURABLE_ROLES:
            yield role_key, role
        yield from _settings(role_key, _children(role_key, node), ROLE_KEYS)
    for skill, node in _children((*key, "skills"), section.get("skills")).items():
        if roles := _names((*key, "skills", skill), node):
            yield (*key, "skills", skill), roles


def _settings(key: Key, section: dict[str, yamltree.Node], names: tuple[str, ...]) -> Iterator[tuple[Key, Value]]:
    for name in (name for name in names if name in section):
        node = section[name]
        written = _names((*key, name), node) if name in _LISTS else node.text
        if (value := tidy(name, written)) is not None:
            yield (*key, name), value


def _names(key: Key, node: yamltree.Node) -> tuple[str, ...]:
    return tuple(sorted({spell(key, item.text or "") for item in node.sequence} - {""}))


def tidy(name: str, value: Value | None) -> Value | None:
    """What the setting `name` holds once `value` is written. None stands for its default."""
    if isinstance(value, bool):
        return None if value else False  # the one switch there is, short_wording, is on by default
    if not isinstance(value, str):
        return tuple(sorted(set(value))) if value else None
    if name in CHOICES:
        return next((choice for choice in CHOICES[name] if fold(choice) == fold(value) and choice != "fresh"), None)
    if name in _VERBATIM:
        return value if value.strip() or name == "main_agent_persona_extra" else None
    return (fold(value) if name == "reasoning_effort" else value.strip()) or None
