"""Where the frozen app starts. It first takes its library paths back out of what other programs would inherit."""

import os
import sys
import types
from pathlib import Path


def restore_environment() -> None:
    """The system's loader has read these already, so this process keeps finding its own libraries."""
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if "LD_LIBRARY_PATH_ORIG" in os.environ:
            os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG")
    # With these, a copy of the app that we start would skip the set-up that was just undone.
    for name in [name for name in os.environ if name.startswith("_PYI_")]:
        del os.environ[name]


def keep_dll_folders_private() -> None:
    """Children inherit PATH and the folder that the bootloader set, but not folders added in this way."""
    if sys.platform == "win32":
        import ctypes

        bundle, search_default_folders = Path(sys._MEIPASS), 0x1000  # type: ignore[attr-defined]
        for folder in (bundle, bundle / "PySide6"):
            os.add_dll_directory(str(folder))
        ctypes.windll.kernel32.SetDefaultDllDirectories(search_default_folders)
        ctypes.windll.kernel32.SetDllDirectoryW(None)
        path = os.environ.get("PATH", "")
        import PySide6  # noqa: F401 - it puts its own folder on PATH when first imported

        os.environ["PATH"] = path


class _LeftOut(types.ModuleType):
    """`mcp` imports 15 MB of cryptography for servers and OAuth, and the app has neither. Names import; calls fail."""

    def __getattr__(self, name: str) -> type:
        if name.startswith("__"):
            raise AttributeError(name)

        def refuse(*_arguments: object, **_options: object) -> None:
            raise ImportError(f"{self.__name__} is not in this bundle.")

        return type(name, (Exception,), {"__init__": refuse})


for part in ("exceptions", *(f"hazmat.primitives.{name}" for name in ("ciphers.aead", "hashes", "kdf.hkdf"))):
    sys.modules[f"cryptography.{part}"] = _LeftOut(f"cryptography.{part}")
restore_environment()
keep_dll_folders_private()
if sys.argv[1:2] == ["--self-check"]:
    from self_check import main

    sys.exit(main(Path(sys.argv[2])))
else:
    import paoding.cli.main

    sys.exit(paoding.cli.main.main())
