"""Noticing that certain files may have changed. An event only ever means "look again"."""

import contextlib
import os
import queue
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

ANY_NAME = "*"
DEBOUNCE = 0.1  # an editor's save is several events, with the file empty between them
POLL_INTERVAL = 3  # only where `watch` could not cover everything
_SLOW_SAVE = 3
_MAX_LINK_HOPS = 8
T = TypeVar("T")
# Reading a file raises events too, so a handler for every kind would wake itself.
_KINDS: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.FileAttribEvent,  # a file made readable again
    events.FileClosedEvent,  # only after writing, and only on Linux
    events.EventsLostEvent,
]
# macOS reports every event below a folder anyway. Asked for a flat watch, watchdog also drops a new subfolder's.
_IS_RECURSIVE = sys.platform == "darwin"


class Watcher(events.FileSystemEventHandler):
    """Flat watches wherever the system has them: a recursive one would descend into node_modules."""

    def __init__(self, root: Path, on_event: Callable[[], None]) -> None:
        self._root, self._on_event = root, on_event
        self._names: dict[str, set[str]] = {}
        self._watches: dict[str, tuple[ObservedWatch, int]] = {}
        self._folders_changed = threading.Event()
        self._open_for_writing: set[str] = set()
        self._observer = Observer()
        self._observer.start()

    def watch(self, paths: Iterable[Path]) -> bool:
        """Watch these paths, existing or not, and no others. False if some cannot be watched and need polling."""
        names = defaultdict(set)
        for parent, name in {step for path in paths for step in self._steps_to(path, _MAX_LINK_HOPS)}:
            names[os.path.realpath(parent)].add(name.lower())
        self._names = dict(names)
        # A watch dies with its folder or follows it away, and a new folder may get the old inode number.
        renew = self._folders_changed.is_set()
        self._folders_changed.clear()
        for folder, (watch, inode) in list(self._watches.items()):
            if renew or folder not in names or inode != _inode(folder):
                del self._watches[folder]
                with contextlib.suppress(KeyError, OSError):
                    self._observer.unschedule(watch)
        for folder in names.keys() - self._watches.keys():
            if not (_IS_RECURSIVE and Path.home().is_relative_to(folder)):
                with contextlib.suppress(OSError):
                    watch = self._observer.schedule(self, folder, recursive=_IS_RECURSIVE, event_filter=_KINDS)
                    self._watches[folder] = watch, _inode(folder)
        return len(self._watches) == len(names)

    def next_message(self, inbox: "queue.SimpleQueue[T]", look: T, timeout: float | None) -> T:
        """The inbox's next message other than `look`; or `look`, once events have stopped or the time is up."""
        while True:
            try:
                message = inbox.get(timeout=timeout)
            except queue.Empty:
                self._open_for_writing.clear()
                return look
            if message != look:
                return message
            # Half of a slow save can be a valid config, with wider tool lists than the whole.
            timeout = _SLOW_SAVE if self._open_for_writing else DEBOUNCE

    def stop(self) -> None:
        self._observer.stop()
        self._observer.join()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for path in map(os.fsdecode, filter(None, (event.src_path, event.dest_path))):
            folder, name = os.path.split(path)
            if path in self._names or self._names.get(folder, set()) & {name.lower(), ANY_NAME}:
                if event.is_directory or path in self._names:  # Windows reports a deleted folder as a file
                    self._folders_changed.set()
                if sys.platform == "linux" and isinstance(event, events.FileModifiedEvent):
                    self._open_for_writing.add(path)
                else:
                    self._open_for_writing.discard(path)
                self._on_event()
                return

    def _steps_to(self, path: Path, hops: int) -> Iterator[tuple[Path, str]]:
        """Each (folder, name in it) whose change could change what `path` leads to."""
        levels = 2  # the nearest folder that exists, and the one that would show it being renamed
        for step in (path, *path.parents[:-1]):
            is_link = os.path.islink(step)  # noqa: PTH114 - the Path methods raise on a folder we may not read
            if os.path.isdir(step.parent) and "node_modules" not in step.parent.parts:  # noqa: PTH112
                if levels > 0 or is_link or step.is_relative_to(self._root):
                    yield step.parent, step.name
                levels -= 1 if step == path else 2
            if is_link and hops:
                with contextlib.suppress(OSError):
                    yield from self._steps_to(step.parent / step.readlink() / path.relative_to(step), hops - 1)


def _inode(folder: str) -> int:
    try:
        return Path(folder).stat().st_ino
    except OSError:
        return 0
