"""HTTP with the user's npm proxy, certificates and tokens. The only module that imports httpx."""

import re
import ssl
import sys
import threading
import time
from collections.abc import Mapping
from functools import cache
from urllib.parse import urlsplit
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

from paoding import __version__
from paoding.base.errors import PaodingError
from paoding.base.files import MEGABYTE
from paoding.base.i18n import _
from paoding.host.processes import redact

# httpx loads its own command line, with click, rich and pygments, wherever those happen to be installed.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
import httpx  # noqa: E402

TIMEOUT_SECONDS = 8.0
_DOWNLOAD_SECONDS, _DOWNLOAD_MB = 60, 100
_ONE_AT_A_TIME = threading.Lock()


class FetchError(PaodingError):
    def __init__(self, url: str, cause: str, status: int | None = None) -> None:
        site = re.sub(r"^\w+://(?:[^/]*@)?([^/?]*).*", r"\1", url)
        super().__init__(redact(f"{site}: {cause}"))
        self.status = status


def fetch(url: str, npmrc: Mapping[str, str], env: Mapping[str, str], authorization: str | None = None) -> bytes:
    headers = {"User-Agent": f"paoding-desktop/{__version__}", "Accept": "application/json, */*"}
    headers |= {"Authorization": authorization} if authorization else {}
    proxy = None
    try:
        proxy = _proxy_for(url, npmrc, env)
        with _ONE_AT_A_TIME:
            files = (npmrc.get("cafile"), env.get("NODE_EXTRA_CA_CERTS"))
            trust = _trust(files, npmrc.get("ca", ""), npmrc.get("strict-ssl") != "false")
        # Every request of a check is in flight at once, so a shared pool would have nothing to reuse.
        with (
            httpx.Client(proxy=proxy, verify=trust, trust_env=False, timeout=TIMEOUT_SECONDS) as client,
            client.stream("GET", url, headers=headers, follow_redirects=True) as response,
        ):
            return _body(url, response)
    except FetchError:
        raise
    except httpx.TimeoutException:
        cause = _("no answer within {n} seconds").format(n=round(TIMEOUT_SECONDS))
    except httpx.LocalProtocolError:  # its text would quote the header
        cause = _("the token in your npm configuration is not valid")
    except Exception as error:  # httpx lets the errors of its SOCKS, TLS and address parsers through
        cause = str(error) or type(error).__name__
    raise FetchError(url, _("{cause} (through the proxy {proxy})").format(cause=cause, proxy=proxy) if proxy else cause)


def _body(url: str, response: httpx.Response) -> bytes:
    if not response.is_success:
        raise FetchError(url, f"HTTP {response.status_code} {response.reason_phrase}", response.status_code)
    deadline, body = time.monotonic() + _DOWNLOAD_SECONDS, bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > _DOWNLOAD_MB * MEGABYTE or time.monotonic() > deadline:
            raise FetchError(url, _("the answer is too large or too slow"))
    return bytes(body)


def _proxy_for(url: str, npmrc: Mapping[str, str], env: Mapping[str, str]) -> str | None:
    def first(settings: tuple[str, ...], variables: tuple[str, ...]) -> str:
        from_env = (env.get(spelling) for name in variables for spelling in (name, name.upper()))
        return next(filter(None, (*map(npmrc.get, settings), *from_env)), "")

    parts = urlsplit(url)
    if proxy_bypass_environment(parts.netloc.rpartition("@")[2], {"no": first(("noproxy", "no-proxy"), ("no_proxy",))}):
        return None
    scheme = parts.scheme
    proxy = first((f"{scheme}-proxy", "https-proxy", "proxy"), (f"{scheme}_proxy", "http_proxy", "all_proxy"))
    if proxy in ("", "false", "null"):
        return None
    return proxy.replace("socks://", "socks5://") if "://" in proxy else f"http://{proxy}"


@cache
def _trust(authority_files: tuple[str | None, ...], inline_authorities: str, is_strict: bool) -> ssl.SSLContext:
    context = httpx.create_ssl_context(verify=is_strict)
    for path in filter(None, authority_files):
        context.load_verify_locations(path)
    for certificate in re.findall(r"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----", inline_authorities):
        context.load_verify_locations(cadata=certificate.replace("\\n", "\n"))
    return context
