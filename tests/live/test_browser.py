"""The jump to the new conversation, in real Chromium. The 0.1.5 build on PyPI has no working page."""

import pytest

from support.browser import chromium
from support.live_rig import Rig, booted, bridged_user, served
from support.programs import NEW_HOST
from support.waiting import wait_for

# This build cannot import its own workspace API, which the page needs, so a first boot copies it into the profile.
UNPACK = """
import fs from 'node:fs'
const packed = '/snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/@deepseek-ai'
function copy(from, to) {
  if (!fs.statSync(from).isDirectory()) return fs.writeFileSync(to, fs.readFileSync(from))
  fs.mkdirSync(to, { recursive: true })
  for (const name of fs.readdirSync(from)) copy(`${from}/${name}`, `${to}/${name}`)
}
export function apply() {
  for (const [owner, name] of [
    ['dsh-web-app', 'dsh-api-workspace-controller'],
    ['dsh-host-directory-picker-native', 'dsh-host-directory-picker'],
  ]) {
    const path = `node_modules/@deepseek-ai/${name}`
    copy(`${packed}/${owner}/${path}`, `${process.env.DSH_HOME}/profiles/web/${path}`)
  }
}
"""


@pytest.fixture(scope="module")
def shared_rig(tmp_path_factory):
    box = bridged_user(tmp_path_factory.mktemp("browser") / "user", NEW_HOST)
    patch = box.write(box.home.patch, f"- insert: [{{id: unpack, name: '{box.write('unpack.mjs', UNPACK).as_uri()}'}}]")
    with booted(NEW_HOST, box.home.root):
        patch.unlink()
    with booted(NEW_HOST, box.home.root) as host:
        yield Rig(box, host)


def test_the_page_follows_a_link_a_typed_fresh_and_one_from_the_command_line(rig, tmp_path):
    def see(text):
        wait_for(lambda: text in tab.text(), text, timeout=120)

    workspace = rig.host.rpc("workspace/create", request={"path": str(rig.host.workspace)})["workspace"]["workspaceId"]
    rig.model.replies["turn"] = "reply-in-the-old-one"
    old = rig.talk("old", workspaceId=workspace)
    rig.model.replies["turn"] = "reply-in-the-bystander"
    bystander = rig.talk("bystander", workspaceId=workspace)
    with served(rig.home), chromium(tmp_path / "chromium") as tab:
        tab.call("Page.navigate", url=rig.client.address.link_to(old))
        see("reply-in-the-old-one")

        rig.model.replies["summary"] = "notes-of-the-typed-one"
        tab.evaluate("document.querySelector('[contenteditable=true], textarea').focus()")
        tab.call("Input.insertText", text="/fresh standard")
        tab.press_enter()
        see("notes-of-the-typed-one")
        wait_for(lambda: old in rig.archived())
        (new,) = rig.listed() - {bystander}
        assert rig.context(new).workspace_id == workspace

        rig.model.replies["summary"] = "notes-on-the-bystander"
        rig.box.run("fresh", "--session", bystander)
        rig.model.replies["summary"] = "notes-from-the-terminal"
        rig.box.run("fresh", "--session", new)
        see("notes-from-the-terminal")  # it would not, had the page left for the bystander's successor
