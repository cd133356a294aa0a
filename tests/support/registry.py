"""A loopback npm registry that serves tiny DSH plugins, healthy or broken. It has no uplink."""

from __future__ import annotations

import base64
import hashlib
import json
import ssl
import sys
import threading
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote, urlsplit

from support.releases import Release

Fault = Literal[
    "metadata-404",
    "metadata-500",
    "metadata-stall",
    "tarball-404",
    "tarball-corrupt",  # a valid archive whose hash is not the advertised one
    "tarball-cut",  # half the body, then the connection closes
    "tarball-stall",  # half the body, then silence until the fault is removed
    "tarball-die",  # half the body, then the whole registry stops
]

ABBREVIATED = "application/vnd.npm.install-v1+json"
# What the abbreviated document keeps of a manifest: notably neither "dsh" nor "scripts".
_ABBREVIATED_FIELDS = frozenset(
    {"name", "version", "deprecated", "dependencies", "peerDependencies", "engines", "dist"}
)
_INSTALL_SCRIPTS = frozenset({"preinstall", "install", "postinstall"})


@dataclass(frozen=True)
class Request:
    path: str
    authorization: str | None


@dataclass(frozen=True)
class _Published:
    release: Release
    tarball: bytes
    time: str


class Registry:
    """The server. Every public attribute may be changed while it runs."""

    def __init__(self, port: int = 0, *, latency: float = 0.0, token: str | None = None) -> None:
        self.latency = latency
        """Seconds to wait before each answer."""
        self.token = token
        """When set, requests without this bearer token get 401."""
        self.faults: dict[str, Fault] = {}
        """Keyed by "name@version" (tarball faults only), "name" or "*"."""
        self.files: dict[str, bytes] = {}
        """Static bodies by URL path, for tarball-URL specs."""
        self.requests: list[Request] = []
        self.stalled = threading.Event()
        """Set once a client is held by a stall fault: the moment to interrupt it."""
        self.stopped = threading.Event()
        self._packages: dict[str, dict[str, _Published]] = {}
        self._tags: dict[str, dict[str, str]] = {}
        self._lock = threading.RLock()
        self._port = port
        self._server: _Server | None = None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self._port}/"

    def start(self) -> Registry:
        """Listen. After stop(), this listens again on the same port with the same packages."""
        with self._lock:
            if self._server is None:
                self.stopped.clear()
                self._server = _Server(self._port, self)
                self._port = self._server.server_address[1]
                threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def serve_tls(self, key_and_certificate: Path) -> None:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(key_and_certificate)
        self._server.socket = context.wrap_socket(self._server.socket, server_side=True)

    def stop(self) -> None:
        """Refuse new connections; kept-alive ones are dropped at their next request."""
        with self._lock:
            server, self._server = self._server, None
            self.stopped.set()
            if server is not None:
                server.shutdown()
                server.server_close()

    def __enter__(self) -> Registry:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def publish(self, *releases: Release) -> None:
        with self._lock:
            for release in releases:
                moment = datetime.fromtimestamp(time.time() - release.age, UTC)
                stamp = moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
                versions = self._packages.setdefault(release.name, {})
                versions[release.version] = _Published(release, release.tarball(), stamp)
                tags = self._tags.setdefault(release.name, {"latest": release.version})
                if release.tag is not None:
                    tags[release.tag] = release.version

    def fault_for(self, kind: str, *keys: str) -> Fault | None:
        """The first fault of this kind ("metadata" or "tarball") set for one of the keys."""
        found = (self.faults.get(key) for key in (*keys, "*"))
        return next((fault for fault in found if fault is not None and fault.startswith(kind)), None)

    def tarball_at(self, path: str) -> tuple[Release, bytes] | None:
        with self._lock:
            entries = self._packages.get(path[1:].partition("/-/")[0], {}).values()
            return next(((e.release, e.tarball) for e in entries if e.release.tarball_path == path), None)

    def packument(self, name: str, *, abbreviated: bool = False) -> dict[str, Any] | None:
        with self._lock:
            entries, tags = dict(self._packages.get(name, {})), dict(self._tags.get(name, {}))
        if not entries:
            return None
        times = {version: entry.time for version, entry in entries.items()}
        versions = {version: self._manifest(entry, abbreviated) for version, entry in entries.items()}
        document: dict[str, Any] = {"name": name, "dist-tags": tags, "versions": versions}
        if abbreviated:
            document["modified"] = max(times.values())
        else:
            document["time"] = {"created": min(times.values()), "modified": max(times.values()), **times}
        return document

    def _manifest(self, entry: _Published, abbreviated: bool) -> dict[str, Any]:
        manifest = entry.release.package_json()
        manifest["dist"] = {
            "tarball": self.url + entry.release.tarball_path[1:],
            "shasum": hashlib.sha1(entry.tarball, usedforsecurity=False).hexdigest(),
            "integrity": "sha512-" + base64.b64encode(hashlib.sha512(entry.tarball).digest()).decode(),
        }
        if not abbreviated:
            return manifest
        short = {key: value for key, value in manifest.items() if key in _ABBREVIATED_FIELDS}
        if _INSTALL_SCRIPTS & set(manifest.get("scripts", ())):
            short["hasInstallScript"] = True
        return short


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, port: int, registry: Registry) -> None:
        self.registry = registry
        super().__init__(("127.0.0.1", port), _Handler)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exc_info()[1], ConnectionError):  # tests kill clients on purpose
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def log_message(self, format: str, *args: Any) -> None:
        """Stay quiet: Registry.requests is the log."""

    def do_GET(self) -> None:
        registry = self.server.registry
        if registry.stopped.is_set():
            self.close_connection = True
            return
        authorization = self.headers.get("Authorization")
        registry.requests.append(Request(self.path, authorization))
        time.sleep(registry.latency)
        path = unquote(urlsplit(self.path).path)  # as a proxy, it is sent the whole address
        if registry.token is not None and authorization != f"Bearer {registry.token}":
            self._error(401)
        elif path in registry.files:
            self._send(200, registry.files[path], "application/octet-stream")
        elif found := registry.tarball_at(path):
            self._tarball(*found)
        else:
            self._metadata(path[1:])

    do_HEAD = do_GET

    def _metadata(self, name: str) -> None:
        registry = self.server.registry
        fault = registry.fault_for("metadata", name)
        abbreviated = ABBREVIATED in self.headers.get("Accept", "")
        document = registry.packument(name, abbreviated=abbreviated)
        if fault == "metadata-stall":
            self._stall("metadata", name)
        elif fault or document is None:
            self._error(500 if fault == "metadata-500" else 404)
        else:
            self._json(document, ABBREVIATED if abbreviated else "application/json")

    def _tarball(self, release: Release, body: bytes) -> None:
        registry = self.server.registry
        fault = registry.fault_for("tarball", release.spec, release.name)
        if fault == "tarball-404":
            self._error(404)
            return
        if fault == "tarball-corrupt":
            body = release.tarball({"unexpected.txt": "not what was published\n"})
        whole = fault in (None, "tarball-corrupt")
        self._send(200, body, "application/octet-stream", limit=None if whole else len(body) // 2)
        if fault == "tarball-stall":
            self._stall("tarball", release.spec, release.name)
        elif fault == "tarball-die":
            registry.stop()
        if not whole:
            self.close_connection = True

    def _stall(self, kind: str, *keys: str) -> None:
        registry = self.server.registry
        registry.stalled.set()
        while registry.fault_for(kind, *keys) == f"{kind}-stall" and not registry.stopped.wait(0.05):
            pass
        self.close_connection = True

    def _json(self, document: object, content_type: str = "application/json") -> None:
        body = json.dumps(document).encode()
        etag = f'"{hashlib.sha256(body).hexdigest()[:32]}"'
        unchanged = self.headers.get("If-None-Match") == etag
        self._send(304 if unchanged else 200, b"" if unchanged else body, content_type, etag=etag)

    def _error(self, status: int, message: str | None = None) -> None:
        self._send(status, json.dumps({"error": message or self.responses[status][0]}).encode(), "application/json")

    def _send(
        self, status: int, body: bytes, content_type: str, *, etag: str | None = None, limit: int | None = None
    ) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        if etag is not None:
            self.send_header("ETag", etag)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body[:limit])
