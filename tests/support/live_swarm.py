"""A real DSH with the swarm and routing tools on, and a model that plays both the caller and its children."""

import contextlib
import re
import threading
import uuid

from support.live_rig import Rig, booted
from support.model import MAIN_REPLY, Call
from support.sandbox import Sandbox
from support.waiting import wait_for


def slices(*names):
    return [{"title": name, "prompt": f"job:{name}"} for name in names]


def numbered(count):
    return slices(*(f"s{number}" for number in range(count)))


class Stage:
    """A child's prompt holds `job:NAME`. `scripts[NAME]` lists its replies; after them it says `done-NAME`."""

    def __init__(self, rig):
        self.rig, self.scripts, self.gate, self._due, self._calls = rig, {}, threading.Event(), {}, []
        self.hold_all = False
        rig.model.replies["turn"] = self.reply

    @staticmethod
    def job_of(request):
        return "review" if "Review the work" in request.conversation else (_jobs(request) or [""])[-1]

    def reply(self, request):
        results = dict(request.tool_results())
        for call in list(self._calls):
            call.result, call.failed = results.get(call.id, (call.result, call.failed))
        if request.session in self._due:
            reply = self._due[request.session].pop(0) if self._due[request.session] else MAIN_REPLY
        elif script := self.scripts.get(job := self.job_of(request)):
            reply = script.pop(0)
        else:
            reply = self.held(job) if self.hold_all else f"done-{job}"
        if isinstance(reply, Call):
            self._calls.append(reply)
        return reply

    def held(self, job):
        return [f"partial-{job} ", self.gate, f"done-{job}"]

    def open(self, preset="standard"):
        return self.adopt(self.rig.create(preset))

    def adopt(self, session):
        self._due[session] = []
        return session

    def begin(self, session, tool, **args):
        return self.make(session, Call(tool, args))

    def make(self, session, call):
        self._due[session].append(call)
        self.rig.send(session, f"go-{uuid.uuid4().hex}")
        return call

    def call(self, session, tool, **args):
        call = self.begin(session, tool, **args)
        return self.finish(session, call)

    def finish(self, session, call):
        wait_for(lambda: call.result is not None, f"{call.tool} to return: {self.rig.host.log}")
        self.rig.settle(session)
        return call

    def asked(self, job=None):
        """The children's requests."""
        requests = [one for one in self.rig.model.of("turn") if one.session not in self._due]
        return [one for one in requests if job in (None, self.job_of(one))]

    def child_count(self):
        return len({one.session for one in self.asked()})

    def live_children(self):
        return [one for one in self.rig.client.op("sessions") if one["parent"]]

    def heard(self, session):
        """All that the caller's model was last sent."""
        return [one for one in self.rig.model.of("turn") if one.session == session][-1].conversation


def _jobs(request):
    return re.findall(r"job:([a-z0-9]+)", request.conversation)


def swarm_user(box, version, config=""):
    box.install_dsh(version)
    box.save_config(config or "main_agent_extra: []\n")
    box.run("apply")
    box.run("bridge", "install", "--tools")
    return box


@contextlib.contextmanager
def swarm_rig(root, version, config=""):
    box = swarm_user(Sandbox(root), version, config)
    with booted(version, box.home.root) as host:
        yield Rig(box, host)
