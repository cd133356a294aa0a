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
# A name, never a path, and one that the file system can be asked about.
_NAME = re.compile(r'(?!\.)[^/\\\0-\x1f:*?"<>|]+' if os.name == "nt" else r"(?!\.)[^/\\\0]+")
_NAME_BYTES, _DESCRIPTION_LIMIT = 250, 200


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
    if not _NAME.fullmatch(name) or len(name.encode()) > _NAME_BYTES:
        return None
    for root in roots:
        for spelling in dict.fromkeys((name, name.lower())):
            for path in (root / spelling / "SKILL.md", root / f"{spelling}.md"):
                if (data := read(path)) is not None:
                    return parse_skill(spelling, path, data)
    return None


@lru_cache(maxsize=256)
def parse_skill(name: str, path: Path, data: bytes) -> Skill:
    text = re.sub(r"\r\n?", "\n", decode(data, path))
    front = _FRONT_MATTER.match(text)
    description = _description(front[1], path) if front else ""
    body = text[front.end() if front else 0 :].strip()
    return Skill(name, path, " ".join(description.split())[:_DESCRIPTION_LIMIT], body)


def _description(front_matter: str, path: Path) -> str:
    with contextlib.suppress(PaodingError):
        return yamltree.parse(front_matter, path)["description"].text or ""
    # People write "description: Use when: ..." without the quotes that YAML wants.
    line = re.search(r"(?m)^description:(.*)", front_matter)
    return "".join(char for char in line[1] if char.isprintable() or char.isspace()) if line else ""
