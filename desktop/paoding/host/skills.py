"""Finding a skill's file, in the order that DSH searches."""

import contextlib
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from paoding.base import yamltree
from paoding.base.errors import PaodingError
from paoding.base.files import decode
from paoding.host.home import Home

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_DESCRIPTION_LIMIT = 200


@dataclass(frozen=True)
class Skill:
    name: str
    path: Path
    description: str
    body: str


def skill_roots(home: Home, workspace: Path | None) -> list[Path]:
    agents_home = Path(os.environ.get("DSH_AGENTS_HOME") or "~/.agents").expanduser().absolute()
    in_project = []
    if workspace:
        repositories = (folder for folder in (workspace, *workspace.parents) if os.path.lexists(folder / ".git"))
        # DSH looks at the top of the repository; the npm plugin looked in the workspace itself.
        folders = dict.fromkeys((next(repositories, workspace), workspace))
        in_project = [folder / skills for folder in folders for skills in (".dsh/skills", ".agents/skills")]
    return [*in_project, home.root / "skills", agents_home / "skills"]


def find_skill(name: str, roots: list[Path], read: Callable[[Path], bytes | None]) -> Skill | None:
    if not re.fullmatch(r"[^./\\\0][^/\\\0]{0,200}", name):  # a name, never a path
        return None
    for root in roots:
        for spelling in dict.fromkeys((name, name.lower())):
            for path in (root / spelling / "SKILL.md", root / f"{spelling}.md"):
                if (data := read(path)) is not None:
                    return parse_skill(spelling, path, data)
    return None


@lru_cache(maxsize=256)
def parse_skill(name: str, path: Path, data: bytes) -> Skill:
    text = decode(data, path).replace("\r\n", "\n")
    front = _FRONT_MATTER.match(text)
    description = ""
    if front:
        with contextlib.suppress(PaodingError):  # the body is still worth having
            description = yamltree.parse(front[1], path)["description"].text or ""
    body = text[front.end() if front else 0 :].strip()
    return Skill(name, path, " ".join(description.split())[:_DESCRIPTION_LIMIT], body)
