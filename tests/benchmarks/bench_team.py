"""From a save to presets on disk, through the real tray and through the command line."""

import itertools
import time

from measuring import median_ms, scratch_user

from support.desktop import desktop
from support.programs import NEW_HOST
from support.sandbox import PAODING
from support.waiting import wait_for

TARGETS = {3: "300 ms", 30: "1,000 ms", 150: "-"}
serial = itertools.count()


def config(workspaces, word):
    """Every team changes on every save. Up to 30 workspaces have a role preset each; beyond that they share."""
    team = (
        "{pad}main_agent_persona_extra: Say {word}.\n{pad}roles:\n{pad}  implement:\n{pad}    model: deepseek-v4-pro\n"
    )
    team += "{pad}    persona: Build for {area}.\n{pad}    tools: [read, write, edit, bash, 'job_*']\n"
    entries = (f"  /srv/p{n}:\n" + team.format(pad="    ", word=word, area=n % 30) for n in range(workspaces))
    return team.format(pad="", word=word, area="all") + "workspaces:\n" + "".join(entries)


def save(box, workspaces):
    word = f"word{next(serial)}x"
    box.write("draft.tmp", config(workspaces, word)).replace(box.home.config)
    return word.encode()


def through_the_tray(box, workspaces):
    time.sleep(0.6)
    before = box.home.patch.stat().st_mtime_ns
    word, started = save(box, workspaces), time.perf_counter()
    while box.home.patch.stat().st_mtime_ns == before:  # the patch file lands last
        time.sleep(0.002)
    elapsed = time.perf_counter() - started
    assert word in box.home.patch.read_bytes()
    return elapsed


def through_the_command(box, workspaces):
    save(box, workspaces)
    started = time.perf_counter()
    box.run("apply")
    return time.perf_counter() - started


def measure():
    rows = []
    for workspaces, target in TARGETS.items():
        with scratch_user() as box:
            box.install_dsh(NEW_HOST)
            through_the_command(box, workspaces)
            alone = median_ms(lambda: through_the_command(box, workspaces), 5)  # noqa: B023
            with desktop(box.root, box.env) as screen:
                screen.start(PAODING)
                wait_for(screen.tray_icons)
                time.sleep(4)
                watched = median_ms(lambda: through_the_tray(box, workspaces), 9)  # noqa: B023
        rows.append((f"Save to presets on disk, tray, {workspaces} workspaces", f"{watched:,.0f} ms", target))
        rows.append((f"`paoding apply`, whole process, {workspaces} workspaces", f"{alone:,.0f} ms", "-"))
    return rows
