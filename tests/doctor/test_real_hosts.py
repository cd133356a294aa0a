import json

import pytest

from doctor.homes import faults, users_files, web_profile
from paoding.host.generations import generation_of
from paoding.inventory import builtin
from support import programs
from support.host import running_host


def assert_does_not_boot(box, version):
    with pytest.raises(AssertionError, match="did not boot"), running_host(version, box.home.root):
        pass


def assert_boots_on_standard(box, version):
    """The same boot also shows that the inventory's list of DSH's own tools is true."""
    with running_host(version, box.home.root) as host:
        assert host.open() == "standard"
        sent = host.turn()[0].schemas
        assert "orchestrator" in host.presets()
    sizes = {
        name: len(json.dumps(one, ensure_ascii=False, separators=(",", ":")).encode()) for name, one in sent.items()
    }
    listed = builtin.tools(generation_of(version.replace("rc", "-rc.")), has_mcp_servers=False)
    assert {tool.name: tool.schema_bytes for tool in listed} == pytest.approx(sizes, rel=0.05)
    return "\n".join(host.log)


def test_a_home_broken_three_ways_is_mended_until_the_real_host_boots(box):
    box.install_dsh(programs.NEW_HOST)
    gone = "- id: agent-preset-registry\n  config: {default: standard, selectedDefault: gone}\n"
    profile = web_profile(box, gone, sound="ok", crasher="throw-later")
    box.write("plugins/mine.mjs", "export function apply() { console.error('MINE-LOADED') }\n")
    box.write("cordis.patch.yml", "- insert:\n    - id: mine\n      name: ./plugins/mine.mjs\n")
    box.run("apply")
    lines = box.home.patch.read_text().splitlines(keepends=True)
    box.write("cordis.patch.yml", "".join([*lines[:3], "    - id: typo\n      name: 'unclosed\n", *lines[3:]]))
    assert_does_not_boot(box, programs.NEW_HOST)

    result = box.run("doctor", "--fix", "--yes")

    assert f"{box.home.patch}:5: " in result.stdout
    assert f'{profile.patch}:2: The default preset "gone"' in result.stdout
    assert 'DSH does not start with the plugin "crasher"' in result.stdout
    assert "Fixed. DSH started on trial" in result.stdout
    log = assert_boots_on_standard(box, programs.NEW_HOST)
    assert "FIXTURE-LOADED sound" in log and "MINE-LOADED" in log and "crasher" not in log


def test_a_plugin_that_dsh_does_not_name_is_found_by_halving(box):
    box.install_dsh(programs.NEW_HOST)
    web_profile(box, first="ok", quitter="exit", last="ok")
    (finding,) = faults(box.json("doctor", expect=1))["boot"]
    assert 'the plugin "quitter"' in finding["message"] and finding["fix"]


def test_the_old_host_is_mended_too_and_every_byte_can_be_put_back(box):
    box.install_dsh(programs.OLD_HOST)
    profile = web_profile(box, "# nothing here\n", thrower="throw-import")
    box.run("apply")
    box.write("settings.yaml", "agent-presets:\n  default: gone # mine\n")
    assert_does_not_boot(box, programs.OLD_HOST)
    broken = users_files(box)

    report = box.json("doctor", "--fix", "--yes")

    assert report["repair"]["outcome"] == "verified" and not faults(report)
    assert "thrower" in profile.manifest.read_text() and any("thrower" in fix for fix in report["repair"]["applied"])
    mended = users_files(box)
    box.run("doctor", "--undo")
    assert users_files(box) == broken
    for name, data in mended.items():
        box.write(name, data)
    assert_boots_on_standard(box, programs.OLD_HOST)


def test_an_entry_that_stops_a_vital_part_is_named_by_its_line_and_checking_writes_nothing(box):
    box.install_dsh(programs.NEW_HOST)
    profile = web_profile(box, "# mine\n- id: webserver\n  config: {port: banana, token: hunter2-hunter2}\n")
    before = box.files()
    result = box.run("doctor", "--json", expect=1)
    (finding,) = faults(json.loads(result.stdout))["boot"]
    assert (finding["path"], finding["line"]) == (str(profile.patch), 2) and finding["fix"]
    assert "webserver" in finding["message"] and "hunter2" not in result.stdout + result.stderr
    assert box.files() == before


def test_a_dsh_that_never_starts_is_not_blamed_on_a_plugin(box):
    box.claim_dsh_version("0.2.1-rc.2")
    web_profile(box, "", sound="ok")
    report = box.json("doctor", "--fix", "--yes", expect=1)
    assert report["repair"]["outcome"] == "incomplete"
    assert [finding["fix"] for finding in faults(report)["boot"]] == [None]
    assert '"sound"\n' in box.home.profile("web").manifest.read_text()
