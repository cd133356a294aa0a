"""Installed outside the checkout, the app does its main job. Its dependencies are borrowed from this environment."""

import configparser
import json
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PACKAGED = {"desktop/paoding": "paoding", "presets": "paoding/presets", "resources": "paoding/resources"}


def run(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def repository(tmp_path):
    folder = tmp_path / "source 源"
    for name in PACKAGED:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore", ".gitattributes"):
        shutil.copy(ROOT / name, folder)
    for step in (["init"], ["add", "."], ["commit", "-m", "All"]):
        run("git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", *step, cwd=folder)
    return folder


def installed(requirement, repository):
    """The `paoding` of a new environment, with the source that it came from gone."""
    target = repository.with_name("environment")
    venv.create(target, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": target}))
    # A plain path runs none of that folder's own hooks, so the checkout stays out of reach.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--no-compile", "--ignore-installed")
    run(target / "bin/python", "-m", "pip", "install", *offline, requirement, cwd=target)
    shutil.rmtree(repository)
    location = run(target / "bin/python", "-c", "from paoding import presets; print(presets.__file__)", cwd=target)
    assert Path(location).is_relative_to(packages) and (target / "bin/paoding-tray").exists()
    run(sys.executable, ROOT / "tests/packaging/smoke.py", target / "bin/paoding", cwd=target)
    return packages


def test_the_wheel_holds_every_file_and_works(repository, tmp_path):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, repository, cwd=tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    tracked = {
        packaged + name.removeprefix(folder)
        for folder, packaged in PACKAGED.items()
        for name in run("git", "ls-files", folder, cwd=repository).splitlines()
    }
    # The catalogue's source is for translators.
    wanted = {name for name in tracked if not name.endswith((".po", ".pot"))}
    with zipfile.ZipFile(wheel) as archive:
        assert wanted <= {name for name in archive.namelist() if ".dist-info/" not in name} <= tracked
    installed(wheel, repository)


def test_a_git_url_works_and_is_recorded_for_the_update_check(repository):
    packages = installed(f"git+{repository.as_uri()}", repository)
    (record,) = packages.glob("paoding_desktop-*.dist-info/direct_url.json")
    assert json.loads(record.read_bytes())["vcs_info"]["vcs"] == "git"


def test_no_folder_of_ours_hides_the_packaging_library():
    assert not [folder for folder in (ROOT, ROOT / "tests") if (folder / "packaging/__init__.py").exists()]


def test_the_menu_entry_starts_the_bundle_and_can_be_removed(box):
    bundle = shutil.copytree(ROOT / "packaging/linux", box.root / "my $apps 100%")
    shutil.copytree(ROOT / "packaging/icons/hicolor", bundle / "icons/hicolor")
    box.write(bundle / "paoding", "#!/bin/sh\n").chmod(0o755)
    run(bundle / "install.sh", cwd=box.root)
    local, entry = box.root / ".local", configparser.ConfigParser(interpolation=None)
    entry.read(local / "share/applications/paoding-desktop.desktop", "utf-8")
    assert entry["Desktop Entry"]["Exec"] == rf'"{box.root}/my \\$apps 100%%/paoding"'
    assert (local / f"share/icons/hicolor/scalable/apps/{entry['Desktop Entry']['Icon']}.svg").is_file()
    assert (local / "bin/paoding").readlink() == bundle / "paoding"
    run(bundle / "install.sh", "--remove", cwd=box.root)
    assert [path for path in local.rglob("*") if not path.is_dir()] == []
