"""Bringing the home in line with a roster, in an order that leaves DSH bootable after every step."""

import contextlib
import hashlib
import time
from dataclasses import dataclass, field
from pathlib import Path

from paoding.base.errors import PaodingError
from paoding.generate import defaults, legacy_default, npm_plugin, render
from paoding.generate.block import NPM_PLUGIN_HOOK_ROW_ID, Block
from paoding.generate.draft import Draft
from paoding.generate.roster import Ledger, Roster
from paoding.generate.wording import HOOK_FILE, hook
from paoding.host.home import Home
from paoding.host.installs import Hosts
from paoding.host.patchfile import PatchFile


def digest(data: bytes) -> str:
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]


@dataclass
class Output:
    """What is in the home now, by `ledger`, and the edits that turn it into another roster."""

    draft: Draft
    home: Home
    hosts: Hosts
    ledger: Ledger
    digests: dict[str, str] = field(default_factory=dict)
    repaired: list[Path] = field(default_factory=list)  # ours, and someone else had changed it
    backups: dict[Path, bytes] = field(default_factory=dict)

    def __post_init__(self) -> None:
        recorded = render.row_ids(self.ledger.roster)
        paths = [self.home.patch, *(profile.patch for profile in self.home.profiles()), self._layer(self.ledger.roster)]
        self.blocks = {path: Block(self.draft.patch(path), recorded) for path in map(self.draft.name_of, paths)}

    def is_foreign(self, preset_id: str) -> bool:
        """Whether the user has a preset of their own under this id."""
        if preset_id in self.ledger.roster.ids:
            return False
        if any(preset_id in block.foreign_teams() for block in self.blocks.values()):
            return True
        has_directory = self._composition(preset_id) != b""
        return has_directory and not (self.is_ours(preset_id) or self.is_from_npm_plugin(preset_id))

    def is_ours(self, preset_id: str) -> bool:
        """The header names the id, so a copy that the user made in DSH does not count."""
        return self._composition(preset_id).startswith(render.header(preset_id).encode())

    def is_from_npm_plugin(self, preset_id: str) -> bool:
        left_its_files = any((self.home.presets_dir / preset_id / name).exists() for name in npm_plugin.FILES)
        signed = NPM_PLUGIN_HOOK_ROW_ID.encode() in self._composition(preset_id)
        return (left_its_files or signed) and not self.is_ours(preset_id)

    def become(self, roster: Roster) -> None:
        files = render.directories(roster, self.hosts, self.home)
        entries = render.patch_entries(roster, self.hosts, self.home)
        if entries:  # a row that lands before its hook stays broken
            files[self.home.own_dir / hook()[0]] = hook()[1]
        for path, data in files.items():
            self._account_for(path, found=self.draft.original(path), wanted=data)
            self.draft.write(path, data)
        if roster.teams:
            for path, data in npm_plugin.marker(self.draft, self.home, self.hosts, roster.profile).items():
                files[path] = data
                self.draft.write(path, data)

        target = self.draft.name_of(self._layer(roster))
        self._release_defaults(roster, target)
        # Two rows with one id stop an old host from booting, so the block leaves one layer before it enters another.
        for path in (*(path for path in self.blocks if path != target), target):
            self._write_block(path, entries if path == target else {}, render.row_ids(roster))
        self._sweep({team.id for team in (*self.ledger.roster.teams, *roster.teams)}, keep=files)

    def write_backups(self) -> Path | None:
        if not self.backups:
            return None
        folder = self.home.new_backup_folder(time.strftime("%Y%m%d-%H%M%S"))
        for path, data in self.backups.items():
            self.draft.write_first(folder / path.relative_to(self.home.root), data)
        return folder

    def _composition(self, preset_id: str) -> bytes:
        return self.draft.original(self.home.presets_dir / preset_id / render.COMPOSITION) or b""

    def _layer(self, roster: Roster) -> Path:
        return self.home.profile(roster.profile).patch if roster.layer == "profile" else self.home.patch

    def _account_for(self, path: Path, *, found: bytes | None, wanted: bytes | None) -> None:
        """Before our part of a file is replaced: if we did not write what is there, the file is backed up."""
        key = path.relative_to(self.home.root).as_posix()
        if wanted:
            self.digests[key] = digest(wanted)
        written, present = self.ledger.digests.get(key), digest(found) if found else None
        if present not in (written, self.digests.get(key)):
            if written:
                self.repaired.append(path)
            if found:
                self.backups[path] = self.draft.original(path) or b""

    def _release_defaults(self, roster: Roster, target: Path) -> None:
        ours = roster.ids | self.ledger.roster.ids
        teams = {team.id for team in roster.teams}
        legacy_default.release(self.draft, self.home.legacy_settings, ours - teams)
        defaults.release_in_patch(self.draft, self.home.patch, ours - roster.ids)
        for profile in self.home.profiles():
            generation = self.hosts.of(profile).generation
            has_rows = generation.presets == "rows" and target in (self.home.patch, self.draft.name_of(profile.patch))
            loaded = set() if not has_rows else roster.ids if generation.roles == "presets" else teams
            with contextlib.suppress(PaodingError) if roster.teams else contextlib.nullcontext():
                # A profile that does not parse cannot boot either way, and must not hold up the others.
                defaults.release_in_patch(self.draft, profile.patch, ours - loaded)

    def _write_block(self, path: Path, entries: dict[str, str], wanted: set[str]) -> None:
        block = Block(self.draft.patch(path), render.row_ids(self.ledger.roster))
        rows = block.our_rows(wanted)
        if not (entries or rows or block.markers):
            return
        result = block.holding(entries, wanted)
        found, made = (_text_of(source, wanted) for source in (block, Block(result, block.recorded)))
        if found != made and path != self.home.patch and self._is_only_reformatted(path, block, result, made):
            result, found = block.patch, made
        self._account_for(path, found=found, wanted=made)
        if entries:
            self.draft.write(path, result.to_bytes())
        else:
            self.draft.write_patch(result)

    def _is_only_reformatted(self, path: Path, block: Block, result: PatchFile, made: bytes) -> bool:
        """DSH lays out a profile's whole patch file afresh whenever it saves a setting."""
        if self.ledger.digests.get(path.relative_to(self.home.root).as_posix()) != digest(made):
            return False
        try:
            return bool(block.patch.root.plain() == result.root.plain())
        except PaodingError:
            return False

    def _sweep(self, team_ids: set[str], keep: dict[Path, bytes]) -> None:
        generated = (render.COMPOSITION, render.METADATA, *npm_plugin.FILES)
        folders = [self.home.presets_dir / team_id for team_id in sorted(team_ids)]
        for folder in (*folders, self.home.own_dir):
            for path in sorted(folder.iterdir()) if folder.is_dir() else ():
                hook_file = HOOK_FILE.fullmatch(path.name)
                if hook_file and hook_file[2]:  # the hook's notes hold for one hook on one host
                    if folder / hook_file[1] not in keep or self.ledger.versions != self.hosts.versions:
                        self.draft.write(path, None)
                elif path not in keep and (hook_file or path.name in generated):
                    if path.name != npm_plugin.MARKER:
                        self._account_for(path, found=self.draft.original(path), wanted=None)
                    self.draft.write(path, None)


def _text_of(block: Block, wanted: set[str]) -> bytes:
    return "".join(row.text for row in block.our_rows(wanted)).encode("utf-8", "surrogateescape")
