"""The config, what was made from it, and whether what it names exists."""

from collections.abc import Iterator

from paoding.base.errors import PaodingError, Problem
from paoding.base.i18n import _, labelled
from paoding.doctor import surgery
from paoding.doctor.exam import Exam
from paoding.doctor.model import Finding, Fix
from paoding.generate import npm_plugin, wording
from paoding.generate.draft import Draft
from paoding.generate.plan import Plan
from paoding.inventory.model import Inventory
from paoding.team import tools
from paoding.team.fields import with_suggestion
from paoding.team.history import History
from paoding.team.model import Role


def config(exam: Exam) -> Iterator[Finding]:
    """The generator's own checks, which cover skills and MCP servers that are not there."""
    plan = Plan(exam.fork(), exam.home, exam.hosts)
    plan.apply()
    yield from (Finding("error", problem) for problem in plan.errors)
    # No fix is offered: going back to an earlier config would drop edits that one corrected line would save.
    if plan.errors and History(exam.home.state_dir).revisions():
        yield Finding.say("ok", _("The last good presets stay in use. `paoding restore` brings back their config."))
    yield from (Finding("warning", problem) for problem in plan.warnings if problem not in exam.hosts.warnings)


def second_writer(exam: Exam) -> Iterator[Finding]:
    if names := ", ".join(profile.name for profile in npm_plugin.enabled_in(exam.draft, exam.home)):
        message = _("The dsh-paoding npm plugin is on in {profiles}, and can overwrite the team's presets.")
        fix = Fix(_("Switch the npm plugin off"), lambda draft: npm_plugin.switch_off(draft, exam.home))
        yield exam.offer("warning", Problem(message.format(profiles=names)), fix)


def drift(exam: Exam) -> Iterator[Finding]:
    def regenerate(draft: Draft) -> None:
        Plan(draft, exam.home, exam.hosts).apply()

    wanted = exam.fork()
    if not Plan(wanted, exam.home, exam.hosts).roster.teams:
        yield Finding.say("skipped", _("No team has been made yet. `paoding apply` or the tray makes it."))
        return
    try:
        regenerate(wanted)
    except PaodingError:
        yield Finding.say("skipped", _("The presets cannot be made until the problems above are fixed."))
        return
    paths = [change.path for change in wanted.changes() if change.after != exam.draft.read(change.path)]
    if not paths:
        return
    fix = Fix(_("Make the presets again"), regenerate)
    unreadable = (surgery.syntax_problem(exam.draft.patch(path)) for path in paths if path in exam.patches)
    if problem := next(filter(None, unreadable), None):
        yield exam.offer("error", problem, fix)
    else:
        names = ", ".join(dict.fromkeys(path.name for path in paths if "backups" not in path.parts))
        yield exam.offer("warning", Problem(_("These files differ from the config: {files}.").format(files=names)), fix)


def short_wording(exam: Exam) -> Iterator[Finding]:
    yield from (Finding("warning", note) for note in wording.notes(exam.home, exam.hosts))


def named_tools(exam: Exam) -> Iterator[Finding]:
    inventory = exam.inventory()
    for group in inventory.groups:
        if group.failure:
            yield Finding.say("warning", labelled(group.title, group.failure))
    if exam.config is None:
        yield Finding.say("skipped", _("There is no config to check."))
        return
    known = {tool.name for tool in inventory.tools}
    # Any other name that is not found has its warning from the config, or from its server.
    answered = tuple(
        f"mcp__{group.server}__" for group in inventory.groups if group.kind == "mcp" and not group.failure
    )
    for team in exam.config.teams:
        for name in dict.fromkeys((*team.extra, *(tool for role in team.roles for tool in role.tools or ()))):
            if name.startswith(answered) and not tools.is_pattern(name) and tools.registered_name(name) not in known:
                text = with_suggestion(_('The MCP server has no tool "{name}".').format(name=name), name, known)
                yield Finding("warning", Problem.at(exam.home.config, text, team.lines.get(name)))


def named_models(exam: Exam) -> Iterator[Finding]:
    if exam.config is None:
        yield Finding.say("skipped", _("There is no config to check."))
        return
    inventory = exam.inventory()
    for team in exam.config.teams:
        for role in team.roles:
            for key, message in _model_faults(role, inventory):
                yield Finding("warning", Problem.at(exam.home.config, message, team.lines.get(f"{role.key}.{key}")))


def _model_faults(role: Role, inventory: Inventory) -> Iterator[tuple[str, str]]:
    providers = {provider.id: provider for provider in inventory.providers}
    provider = providers.get(role.provider or inventory.default_provider)
    if provider is None:
        # The provider of a signed-in account is in no file.
        if role.provider and role.provider != "deepseek-account":
            message = _('DSH has no provider "{name}", unless a plugin adds it.').format(name=role.provider)
            yield "provider", with_suggestion(message, role.provider, providers)
        return
    models = {model.id: model for model in provider.models}
    model = models.get(role.model or "")
    if role.model and models and model is None:
        message = _('"{provider}" does not list a model "{name}".').format(provider=provider.id, name=role.model)
        yield "model", with_suggestion(message, role.model, models)
    elif model and model.efforts and role.reasoning_effort not in (None, *model.efforts):
        message = _('"{model}" offers only these efforts: {efforts}.')
        yield "reasoning_effort", message.format(model=model.id, efforts=", ".join(model.efforts))
