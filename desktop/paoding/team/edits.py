"""What the editor can do to one team. Each edit changes a form; no file is touched."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import replace

from paoding.base.bundled import preset_data
from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.team import tools
from paoding.team.form import Form, Value, is_entry, moved, spell, subtree, team_key, tidy, within_team
from paoding.team.model import CONFIGURABLE_ROLES, Role, Team
from paoding.team.parse import ROLE_KEYS, TEAM_KEYS
from paoding.team.splice import Key


def templates() -> dict[str, str]:
    """Each template's name, and what it is for."""
    return {
        "lite": _("Only implement and repository search"),
        "research": _("Only web and repository search"),
        "full": _("Every built-in role, and every MCP tool for the main agent"),
    }


def has_tools(role: Role) -> bool:
    """False only in a config that is refused, which the editor is there to mend."""
    return bool(role.tools or tools.default_tools(role.key))


class TeamForm:
    """The part of a form that is the global team, or one workspace's. Keys are relative to the team."""

    def __init__(self, form: Form, workspace: str | None = None) -> None:
        self._form, self.workspace, self._top = form, workspace, team_key(workspace)

    def text(self, *key: str) -> str | None:
        value = self._form.get(self._top + key)
        return value if isinstance(value, str) else None

    def names(self, *key: str) -> tuple[str, ...]:
        value = self._form.get(self._top + key)
        return value if isinstance(value, tuple) else ()

    def put(self, key: Key, value: Value | None) -> None:
        if isinstance(value, tuple):
            value = tuple(filter(None, (spell(key, name) for name in value)))
        if (value := tidy(key[-1], value)) is None:
            self._form.pop(self._top + key, None)
        else:
            self._form[self._top + key] = value

    def tick(self, key: Key, names: Iterable[str], on: bool) -> None:
        listed = set(self.names(*key))
        self.put(key, tuple(listed | set(names) if on else listed - set(names)))

    def settings(self) -> Form:
        """All of this team, ready for `adopt`."""
        found = ((key[len(self._top) :], value) for key, value in subtree(self._form, self._top).items())
        return {key: key[-1] if is_entry(key) else value for key, value in found if key and key[0] in TEAM_KEYS}

    def adopt(self, settings: Form) -> None:
        """Become a copy of another team. This is also how a workspace comes to be."""
        for key in self.settings():
            del self._form[self._top + key]
        if self.workspace:
            self._form.setdefault(self._top, "")
        self._form |= {self._top + key: value for key, value in settings.items()}

    def delete(self) -> None:
        self._forget(())

    def use_template(self, name: str) -> None:
        """The main agent's extra tools and the built-in roles are set. Roles of one's own stay."""
        template = preset_data("templates.yml")[name]
        for role in CONFIGURABLE_ROLES:
            self.remove_role(role) if role in template["roles_remove"] else self.restore_role(role)
        self.put(("main_agent_extra",), tuple(template["main_agent_extra"]))

    def team(self) -> Team:
        """What the settings will mean."""
        settings = self.settings()
        removed = [role for role in self.names("roles_remove") if role in CONFIGURABLE_ROLES]
        keys = dict.fromkeys((*tools.default_team()["roles"], *(key[1] for key in settings if is_entry(key))))
        roles = tuple(self._role(key) for key in keys if key not in removed)
        skills = {role.key: self.role_skills(role.key, settings) for role in roles}
        return Team(
            roles,
            self.workspace,
            self.text("main_agent_display_name"),
            self.names("main_agent_extra"),
            self.names("main_agent_remove"),
            self.names("main_agent_skills"),
            self.names("main_agent_skills_inline"),
            self.text("main_agent_persona_extra"),
            {role: names for role, names in skills.items() if names},
        )

    def role_skills(self, role: str, settings: Form | None = None) -> tuple[str, ...]:
        found = (settings or self.settings()).items()
        return tuple(
            sorted(key[1] for key, roles in found if key[0] == "skills" and isinstance(roles, tuple) and role in roles)
        )

    def role_tools(self, role: str) -> tuple[str, ...]:
        """As they are listed: wildcards and absent tools included."""
        return self.names("roles", role, "tools") or tools.default_tools(role)

    def tick_role_tools(self, role: str, names: Iterable[str], on: bool) -> None:
        listed, changed = set(self.role_tools(role)), _with_both_shells(names, on)
        listed = listed | changed if on else listed - changed
        if not listed:
            raise PaodingError(_("A role needs at least one tool."))
        is_default = listed == set(tools.default_tools(role))
        self.put(("roles", role, "tools"), None if is_default else tuple(listed))

    def tick_main_tools(self, names: Iterable[str], on: bool) -> None:
        changed, team = _with_both_shells(names, on), self.team()
        extra = set(team.extra) - (set() if on else changed)
        given = tools.main_tools(replace(team, extra=tuple(extra), remove=()))[0]
        covered = tools.granted(given, (name for name in changed if not tools.is_pattern(name)))
        if on:
            extra, remove = extra | (changed - covered), set(team.remove) - _with_both_shells(changed, on=False)
        else:
            remove = set(team.remove) | (covered - {"pwsh"})
        team = replace(team, extra=tuple(extra), remove=tuple(remove))
        if not tools.main_tools(team)[0]:
            raise PaodingError(_("The main agent needs at least one tool."))
        self.put(("main_agent_extra",), team.extra)
        self.put(("main_agent_remove",), team.remove)

    def key_problem(self, key: str) -> str:
        """Why a role of one's own cannot be called `key`, or ""."""
        if not re.fullmatch(r"[A-Za-z][\w-]{0,63}", key, re.ASCII):
            return _("Use up to 64 letters (a-z), digits, _ or -, starting with a letter.")
        if tools.is_reserved(key):
            return _('"{role}" is a reserved name, so a role of your own cannot have it.').format(role=key)
        if (*self._top, "roles", key) in self._form:
            return _('The team already has a role "{role}".').format(role=key)
        return ""

    def free_key(self, stem: str) -> str:
        candidates = itertools.chain([stem], (f"{stem[:58]}_{number}" for number in itertools.count(2)))
        return next(key for key in itertools.islice(candidates, 300) if not self.key_problem(key))

    def add_role(self, key: str) -> None:
        """It starts with tools that can only read."""
        self._require_free(key)
        self._form[(*self._top, "roles", key)] = ""
        self.put(("roles", key, "tools"), ("glob", "grep", "read"))

    def duplicate_role(self, source: str, key: str, persona: str) -> None:
        """`persona` is the one that `source` runs with, which for a built-in role is in no file."""
        self.add_role(key)
        for setting in ROLE_KEYS:
            if setting != "name":
                self.put(("roles", key, setting), self._form.get((*self._top, "roles", source, setting)))
        self.put(("roles", key, "tools"), self.role_tools(source))
        self.put(("roles", key, "persona"), persona)
        for skill in self.role_skills(source):
            self.tick(("skills", skill), [key], True)

    def rename_role(self, old: str, new: str) -> None:
        self._require_free(new)
        renamed = moved(self._form, (*self._top, "roles", old), (*self._top, "roles", new))
        self._form.clear()
        self._form |= renamed
        for key in self._mentions(old):
            self.put(key, tuple(new if name == old else name for name in self.names(*key)))

    def remove_role(self, role: str) -> None:
        self._forget(("roles", role))
        for key in self._mentions(role):
            if self.names(*key) != (role,) or key[0] != "roles":  # an empty list would give that role its defaults
                self.tick(key, [role], False)
        if role in CONFIGURABLE_ROLES:
            self.tick(("roles_remove",), [role], True)

    def restore_role(self, role: str, saved: Form | None = None) -> None:
        """With `saved`, the role gets back the settings and skills that it has there."""
        self.tick(("roles_remove",), [role], False)
        if saved:
            self._form |= subtree(saved, (*self._top, "roles", role))
            for skill in TeamForm(saved, self.workspace).role_skills(role):
                self.tick(("skills", skill), [role], True)

    def _role(self, key: str) -> Role:
        forks = self.text("roles", key, "start_mode") == "fork"
        model = None if forks else self.text("roles", key, "model")
        return Role(
            key,
            name=self.text("roles", key, "name"),
            persona=self.text("roles", key, "persona"),
            tools=self.names("roles", key, "tools") or None,
            model=model,
            provider=self.text("roles", key, "provider") if model else None,
            reasoning_effort=self.text("roles", key, "reasoning_effort"),
            start_mode="fork" if forks else "fresh",
            background_mode=self.text("roles", key, "background_mode"),  # type: ignore[arg-type]
        )

    def _mentions(self, role: str) -> list[Key]:
        other_things = ("roles_remove", "main_agent_skills", "main_agent_skills_inline")
        lists = (key for key, value in self.settings().items() if isinstance(value, tuple) and role in value)
        return [key for key in lists if within_team(key)[0] not in other_things]

    def _forget(self, top: Key) -> None:
        for key in subtree(self._form, self._top + top):
            del self._form[key]

    def _require_free(self, key: str) -> None:
        if problem := self.key_problem(key):
            raise PaodingError(problem)


def _with_both_shells(names: Iterable[str], on: bool) -> set[str]:
    """Either name gives the shell, so taking it away takes both."""
    found = set(names)
    return found | set(tools.SHELLS) if not on and found & set(tools.SHELLS) else found
