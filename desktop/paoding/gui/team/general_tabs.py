"""The General tab: names, the model and the modes."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from paoding.base.i18n import _
from paoding.generate.resolve import folder_name
from paoding.gui.team.desk import Desk
from paoding.gui.team.parts import Fields
from paoding.gui.widgets import checkbox, label
from paoding.host.generations import generation_of
from paoding.team import tools
from paoding.team.edits import TeamForm
from paoding.team.model import EFFORTS
from paoding.team.parse import NAME_LIMIT, REFERENCE_LIMIT

Option = tuple[str, str | None]  # what is shown, and what is saved


class Line(QLineEdit):
    def __init__(self, put: Callable[[str], object]) -> None:
        super().__init__(maxLength=NAME_LIMIT)
        self.textEdited.connect(put)

    def show_value(self, value: str | None, placeholder: str) -> None:
        self.setPlaceholderText(placeholder)
        if self.text().strip() != (value or ""):
            self.setText(value or "")


class Drop(QComboBox):
    """The first option is the default. With `typed`, any text may be entered too."""

    def __init__(self, picked: Callable[[str | None], object], typed: Callable[[str], object] | None = None) -> None:
        super().__init__(editable=typed is not None, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._options: list[Option] = []
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.activated.connect(lambda index: picked(self._options[index][1]))
        if typed and (line := self.lineEdit()):
            self.setCompleter(None)  # type: ignore[arg-type]
            line.setMaxLength(REFERENCE_LIMIT)
            line.textEdited.connect(typed)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # a stray scroll must not change a setting

    def show_value(self, value: str | None, options: Sequence[Option]) -> None:
        line, typed = self.lineEdit(), self.currentText()
        values = [saved for _text, saved in options]
        options = list(options) if line or value in values else [*options, (value or "", value)]
        if options != self._options:
            self._options = options
            self.clear()
            self.addItems([text for text, _saved in options])
        if not line:
            self.setCurrentIndex([saved for _text, saved in options].index(value))
        elif line.text().strip() != (value or "") or line.text() != typed:
            # A model's option is saved as "provider\nmodel". The arrow keys go on from the current one.
            names = [saved and saved.rpartition("\n")[2] for _text, saved in options]
            if names[self.currentIndex()] != value:
                self.setCurrentIndex(names.index(value) if value in names else -1)
            line.setText(typed if typed.strip() == (value or "") else value or "")
        if line:
            line.setPlaceholderText(options[0][0])


class MainTab(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.name = Line(lambda text: desk.edit(lambda form: form.put(("main_agent_display_name",), text)))
        self.profile = Drop(lambda name: self._put_top("profile", name), lambda name: self._put_top("profile", name))
        self.layer = Drop(lambda layer: self._put_top("patch_layer", layer))
        self.short_wording = checkbox(_("Shorten DSH's tool descriptions and prompt text"))
        self.short_wording.clicked.connect(lambda on: self._put_top("short_wording", on))
        self._profiles: list[str] = []
        layout = Fields(self)
        layout.add(
            _("&Name"),
            self.name,
            label(_("DSH lists the team under this name. Its model is chosen there."), muted=True),
        )
        section = label(_("For every team"), bold=True)
        section.setContentsMargins(0, 16, 0, 0)
        layout.addWidget(section, layout.rowCount(), 0, 1, 2)
        layout.add(
            _("&Profile"),
            self.profile,
            label(_("The DSH profile whose MCP servers and plugins the teams use."), muted=True),
        )
        layout.add(
            _("Patch &file"),
            self.layer,
            label(_("Where the presets are written. Automatic suits almost everyone."), muted=True),
        )
        layout.add("", self.short_wording)
        desk.jobs.run(desk.services.home.profiles, lambda found: self._offer([p.name for p in found]), desk.refuse)

    def refresh(self) -> None:
        desk, top = self._desk, TeamForm(self._desk.session.form)
        suffix = f"·{folder_name(desk.workspace)}" if desk.workspace else ""
        self.name.show_value(desk.form.text("main_agent_display_name"), tools.default_team()["main"]["name"] + suffix)
        profiles = [(_("Default (web)"), None), *((name, name) for name in self._profiles)]
        self.profile.show_value(top.text("profile"), profiles)
        layers = [(_("Automatic"), None), (_("The home's, for all profiles"), "home"), (_("The profile's"), "profile")]
        self.layer.show_value(top.text("patch_layer"), layers)
        self.short_wording.setChecked(("short_wording",) not in desk.session.form)

    def _offer(self, profiles: list[str]) -> None:
        self._profiles = profiles
        self.refresh()

    def _put_top(self, setting: str, value: str | bool | None) -> None:
        self._desk.edit(lambda _form: TeamForm(self._desk.session.form).put((setting,), value))


class RoleTab(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.name = Line(lambda text: self._put(name=text))
        self.model = Drop(
            self._pick_model, lambda text: self._put(model=text) if text.strip() else self._pick_model(None)
        )
        self.provider = Drop(lambda name: self._put(provider=name), lambda name: self._put(provider=name))
        self.effort = Drop(lambda effort: self._put(reasoning_effort=effort))
        self.start = Drop(lambda mode: self._put(start_mode=mode))
        self.background = Drop(lambda mode: self._put(background_mode=mode))
        self.model_hint, self.start_hint, self.background_hint = (label(muted=True) for _hint in range(3))
        layout = Fields(self)
        layout.add(_("&Name"), self.name)
        layout.add(_("&Model"), self.model, self.model_hint)
        layout.add(_("&Provider"), self.provider)
        layout.add(_("&Effort"), self.effort)
        layout.add(_("S&tart"), self.start, self.start_hint)
        layout.add(_("&Background"), self.background, self.background_hint)

    def refresh(self) -> None:
        providers = self._desk.inventory.providers
        model, provider, forks = self._get("model"), self._get("provider"), self._get("start_mode") == "fork"
        self.name.show_value(self._get("name"), self._desk.agent)
        models = [(f"{m.id}  ·  {p.name or p.id}", f"{p.id}\n{m.id}") for p in providers for m in p.models]
        self.model.show_value(model, [(_("The main agent's model"), None), *models])
        self.provider.show_value(provider, [(_("The main agent's provider"), None), *((p.id, p.id) for p in providers)])
        self.model.setEnabled(not forks or bool(model))
        self.provider.setEnabled(bool(provider or (model and not forks)))
        ignored = _("A fork runs on the main agent's model, so this one is ignored.")
        self.model_hint.setText(ignored if model else _("A fork always runs on the main agent's model."))
        self.model_hint.setVisible(forks)
        offered = (m.efforts for p in providers for m in p.models if m.id == model and provider == p.id and not forks)
        efforts = next(filter(None, offered), EFFORTS)
        self.effort.show_value(self._get("reasoning_effort"), [(_("Default"), None), *((e, e) for e in efforts)])
        self.start.show_value(self._get("start_mode"), [(_("Fresh"), None), (_("Fork"), "fork")])
        fork_hint = _("It begins with a copy of the conversation so far.")
        self.start_hint.setText(fork_hint if forks else _("It begins with nothing but its task."))
        self._show_background_mode()

    def _show_background_mode(self) -> None:
        report, mode = self._desk.services.team.state.report, self._get("background_mode")
        versions = [host.version for host in report.hosts] if report else []
        ignoring = [version for version in versions if not generation_of(version).has_background_mode]
        modes = [(_("Default"), None), (_("One-shot"), "one-shot"), (_("Continuable"), "continuable")]
        self.background.show_value(mode, modes)
        self.background.setEnabled(bool(mode) or not ignoring or ignoring != versions)
        if ignoring:
            hint = _("DSH {version} ignores this setting: it runs every role as continuable.").format(
                version=ignoring[0]
            )
        elif mode == "continuable":
            hint = _("The main agent can send it more messages after it has reported.")
        else:
            hint = _("It does one task, reports and ends.")
        self.background_hint.setText(hint)

    def _get(self, setting: str) -> str | None:
        return self._desk.form.text("roles", self._desk.agent, setting)

    def _put(self, **settings: str | None) -> None:
        for setting, value in settings.items():
            self._desk.form.put(("roles", self._desk.agent, setting), value)
        self._desk.tell("")

    def _pick_model(self, route: str | None) -> None:
        provider, _newline, model = (route or "").partition("\n")
        self._put(model=model, provider=provider)
