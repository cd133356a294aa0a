"""Finding the hosts that run the bridge. Each leaves a file while it runs."""

import contextlib
import re
from pathlib import Path

import msgspec

from paoding.host.home import Home
from paoding.host.processes import is_running

ROW_ID = "paoding-bridge"
_FORMAT = 1
_LOGIN = re.compile(r"http://127\.0\.0\.1:(?P<port>[1-9]\d{0,4})(?P<path>/\?token=[\w%.~-]+)", re.ASCII)


class Address(msgspec.Struct, frozen=True):
    format: int
    pid: int
    profile: str
    login: str

    def __repr__(self) -> str:
        return f"Address(pid={self.pid})"  # the login link is the owner's key

    @property
    def port(self) -> int:
        return int(_LOGIN.sub(r"\g<port>", self.login))

    @property
    def login_path(self) -> str:
        return _LOGIN.sub(r"\g<path>", self.login)

    def link_to(self, session_id: str = "") -> str:
        """For the browser only."""
        return f"{self.login}#session={session_id}" if session_id else self.login


def hosts_dir(home: Home) -> Path:
    return home.own_dir / "hosts"


def running_hosts(home: Home) -> dict[str, Address]:
    """By a key that is new for each start of a bridge. The file of a host that was killed is deleted."""
    found = {}
    for path in sorted(hosts_dir(home).glob("*.json")):
        with contextlib.suppress(OSError, ValueError, OverflowError, msgspec.MsgspecError):
            address = msgspec.json.decode(path.read_bytes(), type=Address)
            if not is_running(address.pid):
                path.unlink()
            elif address.format == _FORMAT and _LOGIN.fullmatch(address.login):
                found[path.stem] = address
    return found
