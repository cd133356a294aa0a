"""Input far past each stated limit, given to a command that may use only so much memory and processor time."""

import resource
import subprocess

from paoding.base.files import MEGABYTE
from support.sandbox import PAODING
from support.usage_logs import Log, frame

MEMORY_MB, CPU_SECONDS = 500, 30
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 45))


def _file(name, content, *command):
    def prepare(box):
        box.save_config("main_agent_skills_inline: [tone]\n")
        path = box.write(name, "" if isinstance(content, int) else content)
        if isinstance(content, int):
            with path.open("wb") as file:
                file.truncate(content * MEGABYTE)
        return command or ("apply",)

    return prepare


def _config(content):
    return _file("dsh-paoding.config.yml", content)


def _inlined_everywhere(box):
    box.write("skills/tone/SKILL.md", ("word " * 200 + "\n") * 2000)
    box.save_config("workspaces:\n" + "".join(f"  /{n}: {{main_agent_skills_inline: [tone]}}\n" for n in range(40)))
    return ("apply",)


def _log(piece, frames):
    def prepare(box):
        log = Log("s")
        log.save(box, log.frames()[0] + frame(piece * (16 * MEGABYTE // len(piece))) * frames)
        return ("usage", "--all")

    return prepare


QUICK = {
    "a config of 4 GB": (_config(4096), "limit of 2 MB"),
    "a skill of 4 GB": (_file("skills/tone/SKILL.md", 4096), "limit of 2 MB"),
    "a patch file of 4 GB": (_file("cordis.patch.yml", 4096), "limit of 64 MB"),
    "a million open brackets": (_config("a: " + "[" * 1_000_000), "limit of 50 levels"),
    "aliases that double 44 times": (_config(LAUGHS), "aliases expanded"),
    "a manifest nested a million deep": (
        _file("profiles/web/package.json", "[" * 1_000_000, "check"),
        "not valid JSON",
    ),
    "a log whose one event is 8 GB": (_log(b"x", 512), "64 MB"),
}
SLOW = {
    "a million values in 2 MB": (_config("main_agent_extra: [" + "a," * 1_000_000 + "]"), "limit of 200000 values"),
    "a patch file of 60 MB": (_file("cordis.patch.yml", "- {id: a}\n" * 6_000_000), "limit of 1000000 lines"),
    "a skill of 2 MB inlined into 40 teams": (_inlined_everywhere, "limit of 8 MB"),
    "20,000 workspaces": (_config("workspaces:\n" + "".join(f"  /{n}: {{}}\n" for n in range(20_000))), "limit of 200"),
    "20,000 roles": (_config("roles:\n" + "".join(f"  r{n}: {{}}\n" for n in range(20_000))), "limit of 200"),
    "a name of a million letters": (_config("main_agent_display_name: " + "a" * 1_000_000), "limit of 60"),
    "a log that unpacks to 8 GB": (_log(b" " * 1023 + b"\n", 512), "64 MB"),
}


def _cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_MB * MEGABYTE,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS,) * 2)


def try_limit(box, prepare, expected):
    command, before = prepare(box), sorted(box.home.root.rglob("*"))
    run = subprocess.run([PAODING, *command], env=box.env, preexec_fn=_cap, capture_output=True, text=True)
    said = run.stdout + run.stderr
    assert run.returncode in (0, 1) and expected in said and "Traceback" not in said, said[-2000:]
    assert sorted(box.home.root.rglob("*")) == before
