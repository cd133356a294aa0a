"""DSH, Node and pnpm: whether each is there and runs."""

from collections.abc import Iterator

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.doctor.exam import Exam
from paoding.doctor.model import Finding
from paoding.host import programs
from paoding.host.processes import output_of
from paoding.plugins import pnpm
from paoding.plugins.environment import user_environment


def dsh(exam: Exam) -> Iterator[Finding]:
    for host in exam.hosts:
        if host.launcher is None:
            message = _("No DSH was found. Install it with “npm install -g @deepseek-ai/dsh”, or set its path.")
            yield Finding.say("warning", message)
            return
        if all(warning.path != str(host.launcher) for warning in exam.hosts.warnings):
            yield Finding.say("ok", f"DSH {host.version} · {host.launcher}")
    yield from (Finding("warning", warning) for warning in exam.hosts.warnings)


def node_and_pnpm(exam: Exam) -> Iterator[Finding]:
    """Never an error: a packaged DSH runs without either, and only upgrades need them."""
    node = programs.find_program("node", exam.settings.node_path)
    try:
        if node:
            yield Finding.say("ok", f"Node {output_of([node, '--version'], user_environment()).strip()} · {node}")
    except PaodingError as error:
        yield Finding.say("warning", _("{program} does not run: {cause}").format(program=node, cause=error))
    for profile in exam.profiles_or_web:
        try:
            found = pnpm.find_pnpm(profile, exam.settings)
            fits = found.fits(pnpm.recorded_store(profile))
        except PaodingError as error:
            yield from (Finding("warning", problem) for problem in error.problems)
            if node is None:
                yield Finding.say("warning", _("Node was not found. pnpm needs it."))
            continue
        if not found.major:
            yield Finding.say("warning", _("pnpm was not found, so plugins cannot be upgraded."))
        elif not fits:
            message = _('The plugins of profile "{name}" were installed by another major version than pnpm {major}.')
            yield Finding.say("warning", message.format(name=profile.name, major=found.major))
        else:
            yield Finding.say("ok", f"pnpm {found.major} · {found.launch.argv[0]}")
