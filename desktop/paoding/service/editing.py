"""Unsaved edits to the config, and the changes that the window, the tray menu and the command line all make."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from paoding.base import yamltree
from paoding.base.errors import PaodingError, Problem
from paoding.base.files import read_bytes, real_path, write_atomic
from paoding.base.i18n import _
from paoding.host.home import Home
from paoding.service.report import Request
from paoding.team.edits import TeamForm
from paoding.team.form import Form, read_form, settled, subtree, without
from paoding.team.merge import differs, merge
from paoding.team.named import NamedTeams
from paoding.team.parse import parse_config
from paoding.team.rewrite import rewrite
from paoding.team.splice import Key


@dataclass(frozen=True)
class Saved:
    """The config file at one moment. Nothing changes its form."""

    data: bytes = b""
    form: Form = field(default_factory=dict)

    def request(self, form: Form, path: Path) -> Request:
        """To save `form`, unless the file has changed since."""
        return Request("save", config=rewrite(self.data, form, path), replacing=self.data)


def config_bytes(home: Home) -> bytes:
    return read_bytes(home.config, yamltree.MAX_MB) or b""


def load(home: Home, known: Saved | None = None) -> Saved:
    data = config_bytes(home)
    if known and known.data and not data:  # an editor may be halfway through saving it
        raise PaodingError(Problem.at(home.config, _("The config file is missing or empty.")))
    return known if known and known.data == data else Saved(data, read_form(data, home.config))


class Session:
    """The form that is being edited, kept in step with the file. No method reads or parses anything."""

    def __init__(self) -> None:
        self.saved = Saved()
        self.form: Form = {}
        self._collided: list[Key] = []

    @property
    def is_dirty(self) -> bool:
        return settled(self.form) != self.saved.form

    @property
    def collisions(self) -> list[Key]:
        """Changed both here and in the file. The form holds our side, and `saved` the file's."""
        return [key for key in self._collided if differs(self.form, self.saved.form, key)]

    def follow(self, saved: Saved) -> None:
        """Take in the file as it now is."""
        undecided = self.collisions
        if settled(self.form) == saved.form:
            self.form, collided = dict(saved.form), list[Key]()
        else:
            self.form, collided = merge(self.saved.form, self.form, saved.form)
        self.saved, self._collided = saved, list(dict.fromkeys((*undecided, *collided)))

    def decide(self, key: Key, *, keep_mine: bool) -> None:
        self._collided = [other for other in self._collided if other != key]
        if not keep_mine:
            self.form = without(self.form, key) | subtree(self.saved.form, key)

    def discard(self) -> None:
        self.form, self._collided = dict(self.saved.form), []


def edit_request(home: Home, edit: Callable[[Form], object]) -> Request:
    saved = load(home)
    form = dict(saved.form)
    edit(form)
    return saved.request(form, home.config)


def switch_request(home: Home, name: str) -> Request:
    """The global team becomes the named one. Workspaces and the profile stay."""
    settings = NamedTeams(home.root).read(name)
    return edit_request(home, lambda form: TeamForm(form).adopt(settings))


def teams_in_use(home: Home) -> list[str]:
    """The named teams that the global team now equals."""
    named, found = NamedTeams(home.root), []
    for name in (names := named.names()):
        with contextlib.suppress(PaodingError):  # the cause shows when that team is chosen
            found.append((name, named.read(name)))
    with contextlib.suppress(PaodingError):
        present = TeamForm(load(home).form).settings() if names else None
        return [name for name, settings in found if settings == present]
    return []


def import_request(home: Home, source: Path) -> Request:
    data = read_bytes(source, yamltree.MAX_MB)
    if data is None:
        raise PaodingError(Problem.at(source, _("There is no such file.")))
    if not read_form(data, source) and (warnings := parse_config(data, source).warnings):
        raise PaodingError(Problem.at(source, _("This file holds no team settings.")), *warnings[:3])
    parse_config(data, source)  # so that a fault is reported against this file, not the config
    return Request("save", config=data, replacing=config_bytes(home))


def export(home: Home, data: bytes, target: Path) -> None:
    if real_path(target) == real_path(home.config):
        raise PaodingError(Problem.at(target, _("This is the config itself. Choose another file.")))
    write_atomic(target, data)
