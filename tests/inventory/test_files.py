import json

import pytest

from paoding.host.installs import Host, Hosts
from paoding.inventory.model import Model, Workspace
from paoding.inventory.survey import survey
from paoding.team.tools import LINK_TOOLS
from support.programs import NEW_HOST

PROVIDERS = "{providers: {acme: {displayName: Acme, models: [{id: big, reasoningEfforts: {low: l, high: h}}, 7]}}}"


def surveyed(box, version="0.2.1-rc.2", workspaces=()):
    return survey(box.home, Hosts(Host(version), Host(version)), workspaces)[0]


def test_skills_come_from_every_root_however_they_were_saved(box):
    text, project = "---\nname: x\ndescription: 评审\n---\nBody\n", box.root / "project"
    box.write("skills/folder/SKILL.md", "\ufeff" + text.replace("\n", "\r\n"))
    box.write("skills/flat.md", text.encode("utf-16"))
    box.write("skills/gbk.md", text.encode("gbk"))
    for ignored in ("skills/.hidden.md", "skills/no-skill/notes.txt", "skills/notes.txt"):
        box.write(ignored, text)
    linked = box.write(box.root / "elsewhere/SKILL.md", text).parent
    (box.home.root / "skills/linked").symlink_to(linked)
    for path in (box.root / ".agents/skills/shared.md", project / ".dsh/skills/a.md", project / ".agents/skills/b.md"):
        box.write(path, text)

    inventory = surveyed(box, workspaces=[str(project), "/no/such/folder"])

    def names(workspace):
        return [skill.name for root in inventory.skills_for(workspace) for skill in root.skills]

    assert names(None) == ["flat", "folder", "linked", "shared"]
    assert names(str(project)) == ["a", "b", *names(None)]
    assert {skill.description for root in inventory.skill_roots for skill in root.skills} == {"评审"}
    assert [problem.path for problem in inventory.problems] == [str(box.home.root / "skills/gbk.md")]


@pytest.mark.parametrize(
    ("version", "path", "form"),
    [
        ("0.2.1-rc.2", "profiles/web/cordis.patch.yml", "- {{id: {}, config: {}}}\n"),
        ("0.2.1-rc.2", "profiles/desktop/cordis.patch.yml", "- {{id: {}, config: {}}}\n"),
        ("0.1.5-rc.1", "settings.yaml", "{}: {}\n"),
    ],
)
def test_providers_are_read_from_where_each_host_keeps_them(box, version, path, form):
    box.write(
        path, form.format("llm-pi-ai", PROVIDERS) + form.format("agent-default-model", "{provider: acme, model: big}")
    )
    inventory = surveyed(box, version)
    official, acme = inventory.providers
    assert "deepseek-v4-pro" in [model.id for model in official.models]
    assert (acme.name, acme.models) == ("Acme", (Model("big", "", ("low", "high")),))
    assert (inventory.default_provider, inventory.default_model) == ("acme", "big")


def test_workspaces_keep_the_order_that_dsh_gave_them(box):
    table = {"1": {"path": "/a", "title": "A"}, "2": {"path": "/b"}, "3": None}
    stored = {"global": {"workspaceIds": ["2", "gone", "1"]}, "tables": {"workspaces": table}}
    box.write("storages/workspace.json", json.dumps(stored))
    assert surveyed(box).workspaces == (Workspace("/b"), Workspace("/a", "A"))


def test_broken_files_cost_only_what_is_in_them(box):
    for path in ("storages/workspace.json", "profiles/web/package.json", "cordis.patch.yml", box.home.config):
        box.write(path, "[{")
    box.write("profiles/web/cordis.patch.yml", f"- {{id: llm-pi-ai, config: {PROVIDERS}}}\n")
    inventory = surveyed(box)
    assert len(inventory.providers) == 2 and inventory.tools
    assert [problem.path for problem in inventory.problems] == [str(box.home.patch)]


def test_the_bridges_tools_are_listed_with_their_sizes_while_dsh_is_not_running(box):
    box.install_dsh(NEW_HOST)
    box.run("bridge", "install")
    assert [group.kind for group in surveyed(box).groups] == ["dsh"]
    box.run("bridge", "install", "--tools")
    sizes = {tool.name: tool.schema_bytes for tool in surveyed(box).groups[-1].tools}
    assert sizes.keys() == set(LINK_TOOLS) and sizes["swarm_run"] > 500
