"""Reading and replacing files that belong to someone else."""

import json
import os
import stat
import sys
import threading
import time
from pathlib import Path
from typing import Any

from paoding.base.errors import PaodingError, Problem, describe_os_error
from paoding.base.i18n import _

MEGABYTE = 1024 * 1024
LIMIT_MB = 64
STAGING_SUFFIX = ".paoding-tmp"
_REPLACE_ATTEMPTS = 10

Json = dict[str, Any]


def read_bytes(path: Path, limit_mb: int = LIMIT_MB) -> bytes | None:
    """None means that there is no such file. An unreadable one is an error, never "absent"."""
    try:
        details = path.stat()
        if not stat.S_ISREG(details.st_mode):
            raise PaodingError(Problem.at(path, _("This is not a regular file.")))
        require_size(details.st_size, limit_mb, path)
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise PaodingError(describe_os_error(error, path)) from error


def require_size(size: int, limit_mb: int, path: Path) -> None:
    if size > limit_mb * MEGABYTE:
        raise PaodingError(Problem.at(path, _("The file is over the size limit of {n} MB.").format(n=limit_mb)))


def decode(data: bytes, path: Path) -> str:
    """The text of a file that a person saved: UTF-8 or UTF-16, with or without a BOM."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise PaodingError(Problem.at(path, _("The text is not UTF-8. Save the file as UTF-8."), line)) from error


def real_path(path: Path) -> Path:
    """Where a write must go: replacing a symlink itself would cut the file off from its owner."""
    return Path(os.path.realpath(path))


def staging_path(target: Path) -> Path:
    return target.with_name(f".{target.name}.{threading.get_native_id()}.{os.getpid()}{STAGING_SUFFIX}")


def stager_of(staged: Path) -> int:
    """The id of the process that a staged file is from."""
    pid = staged.name.removesuffix(STAGING_SUFFIX).rpartition(".")[2]
    return int(pid) if pid.isdecimal() else os.getpid()


def require_writable(target: Path) -> None:
    """A rename would replace a read-only file without complaint, so look first."""
    if target.exists() and not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
        raise PaodingError(Problem.at(target, _("The file is read-only. Make it writable and try again.")))


def stage(staged: Path, data: bytes, target: Path) -> None:
    """Put `data` on disk at `staged`, with the mode and owner of the `target` it will replace."""
    with open(staged, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if target.exists():
        old = target.stat()
        staged.chmod(stat.S_IMODE(old.st_mode))
        if sys.platform != "win32" and os.geteuid() == 0:
            os.chown(staged, old.st_uid, old.st_gid)


def replace(staged: Path, target: Path) -> None:
    for attempt in range(1, _REPLACE_ATTEMPTS + 1):
        try:
            staged.replace(target)
            return
        except PermissionError:
            # Windows refuses while an editor or a virus scanner has the target open.
            if os.name != "nt" or attempt == _REPLACE_ATTEMPTS:
                raise
            time.sleep(0.05)


def write_atomic(path: Path, data: bytes) -> None:
    """Replace one file whole or not at all, keeping its symlink and mode. A new file is private."""
    target = real_path(path)
    staged = staging_path(target)
    try:
        require_writable(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            stage(staged, data, target)
            replace(staged, target)
        finally:
            staged.unlink(missing_ok=True)
    except OSError as error:
        raise PaodingError(describe_os_error(error, path)) from error


def read_text(path: Path) -> str:
    return decode(read_bytes(path) or b"", path)


def read_json(path: Path) -> Json:
    """A missing file is an empty object."""
    data = read_bytes(path)
    try:
        value = {} if data is None else json.loads(decode(data, path))
    except json.JSONDecodeError as error:
        message = _("This is not valid JSON: {cause}.").format(cause=error.msg)
        raise PaodingError(Problem.at(path, message, error.lineno)) from error
    except (RecursionError, ValueError) as error:  # nested too deeply, or a number with thousands of digits
        raise PaodingError(Problem.at(path, _("This is not valid JSON: {cause}.").format(cause=error))) from error
    if not isinstance(value, dict):
        raise PaodingError(Problem.at(path, _("The file must hold a JSON object.")))
    return value


def read_json_or_empty(path: Path) -> Json:
    """For a reader that can do without a broken file: the doctor is the one to say what is wrong with it."""
    try:
        return read_json(path)
    except PaodingError:
        return {}


def dig(value: Any, *keys: str) -> Any:
    """What stands under these keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def section(document: Json, *keys: str) -> Json:
    """The object under these keys. Anything else there counts as an empty one."""
    return found if isinstance(found := dig(document, *keys), dict) else {}
