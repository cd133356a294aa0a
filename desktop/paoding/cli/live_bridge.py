"""What `paoding bridge` does."""

import argparse
import contextlib
import sys

import msgspec

from paoding.base.i18n import _
from paoding.cli.terminal import current_home, print_json
from paoding.host.home import Home
from paoding.live import discovery, install, profiles
from paoding.live.client import HostClient, HostError
from paoding.live.model import Clash


def bridge(options: argparse.Namespace) -> int:
    home, lines = current_home(), []
    if options.tools and options.action != "install":
        print(_("--tools goes with install."), file=sys.stderr)
        return 2
    if options.action == "install":
        message = _('The bridge is installed in profile "{name}". If DSH is running and does not link, restart it.')
        lines = [message.format(name=name) for name in install.install(home, options.profile)]
        if options.tools:
            from paoding.service.preferences import change_tools

            change_tools(swarm_tools=True, routed_tools=True)
            lines.append(_("Swarms and routed sub-agents are on. They work while the tray or `paoding watch` runs."))
    elif options.action == "remove":
        message = _('The bridge was removed from profile "{name}".')
        lines = [message.format(name=name) for name in install.remove(home, options.profile)]
    if options.json or not lines:
        _show_bridge(home, options.profile, as_json=options.json)
    else:
        print("\n".join(lines))
    return 0


def _show_bridge(home: Home, only: str, *, as_json: bool) -> None:
    installed = [profile.name for profile in profiles.with_bridge(home) if only in ("", profile.name)]
    lines = [_('The bridge is installed in profile "{name}".').format(name=name) for name in installed]
    hosts = []
    for key, address in discovery.running_hosts(home).items():
        with contextlib.suppress(HostError):
            if only in ("", address.profile):
                clashes = msgspec.convert(HostClient(key, address).op("clashes"), list[Clash])
                hosts.append({"profile": address.profile, "pid": address.pid, "port": address.port, "clashes": clashes})
                message = _('DSH answers through it on port {port}, in profile "{name}".')
                lines += [message.format(port=address.port, name=address.profile), *map(Clash.describe, clashes)]
    if as_json:
        print_json({"installed": installed, "hosts": hosts})
    else:
        print("\n".join(lines) or _("The bridge is not installed."))
