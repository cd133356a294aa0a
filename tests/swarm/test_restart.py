"""What a restart of DSH leaves of the limits on saved children."""

import contextlib
import uuid
from unittest import mock

import pytest

from paoding.base.settings import update_settings
from paoding.live import bridge, install
from support.host import RpcError
from support.live_rig import Rig, booted, served
from support.live_swarm import Stage, slices, swarm_user
from support.model import Call
from support.programs import HOSTS
from support.waiting import wait_for


@contextlib.contextmanager
def started(box, version):
    install.keep_current(box.home)
    with booted(version, box.home.root, workspace=box.root / "workspace") as host:
        yield Stage(Rig(box, host))


def unmarked_ids():
    """The bridge as it was when it left the choice of a child's id to DSH."""
    sources = {name: data.replace(b"MARK + randomUUID()", b"randomUUID()") for name, data in bridge._sources().items()}
    return mock.patch.object(bridge, "_sources", lambda: sources)


def quiet(stage, session):
    wait_for(lambda: not stage.live_children(), "every child to end")
    stage.rig.settle(session)


def type_to(stage, session, child, text):
    """As DSH's page does, in a sub-agent's own view."""
    address = {"parentSessionId": session, "childSessionId": child, "mode": "continuable", "delivery": "queue"}
    request = address | {"requestId": str(uuid.uuid4()), "content": [{"type": "text", "text": text}]}
    stage.rig.host.rpc("subagents/prompt", request=request)


@pytest.mark.parametrize("saved_by", [contextlib.nullcontext, unmarked_ids])
@pytest.mark.parametrize("version", HOSTS)
def test_only_the_app_resumes_a_saved_child_and_with_its_first_limits(box, version, saved_by):
    swarm_user(box, version)
    update_settings(swarm_reviewer=True)
    with saved_by(), started(box, version) as stage, served(box.home) as service:
        session = stage.open()
        stage.call(session, "swarm_run", goal="g", tasks=slices("slice"))
        stage.call(session, "subagent_routed", prompt="job:routed", description="d", continuable=True, max_depth=1)
        stage.call(session, "subagent", prompt="job:native", description="its own", run_in_background=True)
        wait_for(lambda: all(f"done-{job}" in stage.heard(session) for job in ("routed", "native")))
        quiet(stage, session)
        ours = service.live.children.everyone()
        native, first_tools = stage.asked("native")[0].session, stage.asked("routed")[0].tools

    with started(box, version) as stage:
        stage.adopt(session)
        stage.rig.type(session, "/permission read-only")
        for child in ours:
            stage.scripts["again"] = [Call("write", {"file_path": "revived.txt", "content": "text"})]
            answer = stage.call(session, "send_message", agent_id=child.session, message="job:again")
            quiet(stage, session)
            assert not (stage.rig.host.workspace / "revived.txt").exists(), stage.asked()[0].tools - first_tools
            assert answer.failed
            with pytest.raises(RpcError, match="not-resumable"):
                type_to(stage, session, child.session, "job:again")
        assert not stage.asked()
        assert "done-slice" in box.run("board", "transcript", ours[0].id).stdout

        stage.call(session, "send_message", agent_id=native, message="job:own")
        wait_for(lambda: "done-own" in stage.heard(session))
        stage.rig.type(session, "/permission workspace-write")
        with served(box.home):
            stage.call(session, "subagent_control", action="continue", prompt="job:more", id=ours[-1].id)
            assert wait_for(lambda: stage.asked("more"))[0].tools == first_tools
            quiet(stage, session)
