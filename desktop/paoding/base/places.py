"""The app's own folders. They stay out of DSH's home, which is watched."""

from pathlib import Path

from platformdirs import PlatformDirs

_DIRS = PlatformDirs("paoding-desktop", appauthor=False)


def settings_file() -> Path:
    return _DIRS.user_config_path / "settings.json"


def state_dir() -> Path:
    return _DIRS.user_state_path


def cache_dir() -> Path:
    return _DIRS.user_cache_path


def log_file() -> Path:
    return _DIRS.user_log_path / "paoding.log"
