"""Side questions, fresh starts, the bridge's install and an idle link, on a real host.

The scripted model answers at once, so each time is all overhead, the host's and the script's own included.
"""

import random
import statistics
import subprocess
import threading
import time
from functools import partial
from unittest import mock

import psutil
from bench_tray import context_switches
from measuring import COMMAND, IN_DSH, TRAY, command_ms, elapsed_ms, medians, rows, scratch_user
from real_tray import trays

from paoding.live import install, profiles
from support.desktop import desktop
from support.live_model import SIDE_REPLY
from support.live_rig import Rig, booted
from support.model import MAIN_REPLY
from support.plugin_rig import Rig as PluginRig
from support.programs import NEW_HOST, OLD_HOST, dsh
from support.registry import Registry
from support.releases import Release
from support.sandbox import PAODING
from support.waiting import wait_for

SIZES = "a conversation of 100 kB; 1 profile"
RUNS, SETTLE, IDLE = 3, 6, 10
TURNS = 10


def conversation(rig, size):
    words, session = random.Random(size), rig.create()
    for _turn in range(TURNS):
        rig.talk(" ".join(f"{words.getrandbits(36):09x}" for _word in range(size // TURNS // 10)), session)
    return session


def each_ms(action, sessions):
    return statistics.median(elapsed_ms(partial(action, session)) for session in sessions)


def by_dsh_itself(rig, size):
    def turn(session):
        rig.talk("why?", session)
        assert MAIN_REPLY in str(rig.client.op("context", sessionId=session, tail=1)["messages"])

    def compact(session):
        assert rig.type(session, "/compact")[0] == "success"
        turn(rig.create())

    sessions = [conversation(rig, size) for _run in range(RUNS)]
    return {"turn": each_ms(turn, sessions), "compact": each_ms(compact, sessions)}


def in_the_tray(tray, first, second):
    """The windows are opened first, as a user does before typing."""
    live, menu = tray.services.live, tray.shell.menu.live_rows
    tray.until(lambda: live.state.hosts)
    client, popup, dialog = live.host(live.state.hosts[0].key).client, menu.popup, menu.fresh_dialog

    def choose(picker):
        tray.until(lambda: picker.chosen)
        picker.setCurrentIndex([one.id for one in picker._conversations].index(first))

    def typed(line):
        done = client.rpc("commands/execute", agentId=second, line=line, submittedAttachments=[])
        assert done["result"]["kind"] == "success", done

    def shows(question):
        return lambda: (popup.question.text(), popup.answer.toPlainText()) == (question, SIDE_REPLY)

    popup.open_for_question()
    choose(popup.picker)
    popup.input.setText("why?")
    figures = {"btw_tray": tray.ms(popup.ask.click, shows("why?"))}
    popup.close()
    figures["btw_typed"] = tray.ms(threading.Thread(target=typed, args=["/btw how?"]).start, shows("how?"))
    popup.close()
    figures["fresh_typed"] = elapsed_ms(lambda: typed("/fresh"))
    dialog.open_for_choice()
    choose(dialog.picker)
    with mock.patch("webbrowser.open") as browser:
        figures["fresh_tray"] = tray.ms(dialog.start.click, lambda: not dialog.isVisible())
        tray.until(lambda: browser.called)
    return figures


def idle(app):
    time.sleep(SETTLE)
    before = context_switches(app.pid)
    time.sleep(IDLE)
    return context_switches(app.pid) - before, psutil.Process(app.pid).memory_info().rss / 2**20


def by_command(rig, size):
    def fresh(session):
        assert rig.box.json("fresh", "--session", session)["archived"]

    sessions = [conversation(rig, size) for _run in range(RUNS)]
    btw = partial(command_ms, rig.box, "btw", "--session", sessions[0], "why?", says=SIDE_REPLY)
    figures = {"btw_alone": btw()}
    with desktop(rig.box.root, rig.box.env) as screen:
        app = screen.start(PAODING)
        wait_for(lambda: "not running" not in rig.type(sessions[0], "/btw")[1], "the link")
        conversation(rig, size)
        figures["linked_count"], figures["linked_mb"] = idle(app)
        return figures | {"btw_served": btw(), "fresh_command": each_ms(fresh, sessions)}


def talking(version, size):
    with scratch_user() as box:
        box.install_dsh(version)
        box.run("apply")
        install.install(box.home)
        with booted(version, box.home.root) as host:
            rig = Rig(box, host)
            figures = by_dsh_itself(rig, size)
            pairs = [[conversation(rig, size), conversation(rig, size)] for _run in range(RUNS)]
            with trays(box) as run:
                figures |= medians(run(in_the_tray, *pair) for pair in pairs)
            assert rig.archived() == {session for pair in pairs for session in pair}
            figures |= by_command(rig, size) if version == NEW_HOST else {}
            whole = [*rig.model.of("btw"), *rig.model.of("compact")]
            assert min(len(request.conversation) for request in whole) > size * 0.75
    return figures if version == NEW_HOST else {f"old_{key}": figure for key, figure in figures.items()}


def unlinked():
    with scratch_user() as box, desktop(box.root, box.env) as screen:
        box.install_dsh(NEW_HOST)
        box.run("apply")
        return dict(zip(("unlinked_count", "unlinked_mb"), idle(screen.start(PAODING)), strict=True))


def on_the_page(tray, names):
    """A click on each profile's card, and the wait until it says so."""
    live = tray.services.live
    tray.until(lambda: live.state.eligible)
    cards = [tray.open("live").cards[name] for name in names]

    def toggle(card, status):
        return tray.ms(card.toggle.click, lambda: card.status.text().startswith(status) and card.toggle.isEnabled())

    steps = {"install_tray": "Installed.", "remove_tray": "Not installed."}
    return {key: sum(toggle(card, status) for card in cards) for key, status in steps.items()}


def installing(count):
    names = ["web", *(f"web{number}" for number in range(1, count))]
    with scratch_user() as box, Registry() as registry:
        rig = PluginRig(box, registry).use("11")
        plugin = Release("local-plugin", "1.0.0").write_to(box.root / "local-plugin")
        for name in names:
            rig.write_profile(name, {})
        box.run("apply")

        def by_dsh(verb, what):
            for name in names:
                command = [dsh(NEW_HOST), "plugin", "--profile", name, verb, what]
                subprocess.run(command, check=True, capture_output=True, stdin=subprocess.DEVNULL)
                assert ("local-plugin" in rig.manifest(name).get("dependencies", {})) == (verb == "add")

        def by_us(verb):
            box.run("bridge", verb)
            assert len(profiles.with_bridge(box.home)) == (count if verb == "install" else 0)

        steps = {
            "add": partial(by_dsh, "add", plugin),
            "remove": partial(by_dsh, "remove", "local-plugin"),
            "install_command": partial(by_us, "install"),
            "remove_command": partial(by_us, "remove"),
        }
        runs = range(RUNS if count == 1 else 1)
        figures = medians({key: elapsed_ms(step) for key, step in steps.items()} for _run in runs)
        with trays(box) as run:
            return figures | medians(run(on_the_page, names) for _run in runs)


def measure():
    without_host = unlinked()
    usual, tenfold = (
        without_host | talking(NEW_HOST, 100_000 * times) | talking(OLD_HOST, 100_000 * times) | installing(times)
        for times in (1, 10)
    )
    turn, alone = ("An ordinary turn", "turn"), "With no DSH running"
    compact = ("`/compact`, then a turn in a new conversation", "compact")
    add, remove = ("`dsh plugin add` of a folder", "add"), ("`dsh plugin remove`", "remove")
    return rows(
        usual,
        tenfold,
        ("A side question, until the popup shows the answer", TRAY, "btw_tray", *turn),
        ("`/btw`, until the popup shows the answer", IN_DSH, "btw_typed", *turn),
        ("The same on DSH 0.1.5", IN_DSH, "old_btw_typed", turn[0], "old_turn"),
        ("`btw`, with the tray running", COMMAND, "btw_served", *turn),
        ("`btw`, without it", COMMAND, "btw_alone", *turn),
        ("A fresh start, until the dialog closes", TRAY, "fresh_tray", *compact),
        ("`/fresh`", IN_DSH, "fresh_typed", *compact),
        ("The same on DSH 0.1.5", IN_DSH, "old_fresh_typed", compact[0], "old_compact"),
        ("`fresh`", COMMAND, "fresh_command", *compact),
        ("Installing the bridge", TRAY, "install_tray", *add),
        ("`bridge install`", COMMAND, "install_command", *add),
        ("Removing the bridge", TRAY, "remove_tray", *remove),
        ("`bridge remove`", COMMAND, "remove_command", *remove),
        ("Idle memory with a host linked", TRAY, "linked_mb", alone, "unlinked_mb"),
        (f"Wake-ups in {IDLE} idle seconds with a host linked", TRAY, "linked_count", alone, "unlinked_count"),
    )
