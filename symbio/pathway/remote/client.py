"""Requests to one web service: paced, timed, and retried a few times."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from symbio import __version__
from symbio.chemistry.units import finite
from symbio.errors import InputError, SymbioError, import_extra
from symbio.files.documents import MAX_BYTES
from symbio.pathway.remote.cache import writable_folder

ATTEMPTS = 3
PAUSE = 0.35
"""Seconds between one reply and the next request, which keeps to KEGG's three requests a second."""
_MOST_REDIRECTS = 5
_TIMEOUTS_A_DOWNLOAD = 10
_LONGEST_RETRY_AFTER = 10


class DownloadError(SymbioError):
    """A service could not be reached, refused, or sent something else than was asked for."""


class NotFoundError(InputError):
    """A service has no such item."""


class _TransientError(Exception):
    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


@dataclass(frozen=True)
class Service:
    name: str
    setting: str
    default: str
    when_refused: str

    @property
    def address(self) -> str:
        address = (os.environ.get(self.setting) or self.default).strip().rstrip("/")
        if not address.startswith(("http://", "https://")):
            raise InputError(f'{self.setting} is "{address}". It should begin with https:// or http://.')
        return address


def _timeout() -> float:
    seconds = finite(setting := os.environ.get("SYMBIO_TIMEOUT") or "30")
    if seconds is None or not 0 < seconds <= 86400:
        raise InputError(f'SYMBIO_TIMEOUT is "{setting}". It should be a number of seconds, such as 30.')
    return seconds


class Client(contextlib.AbstractContextManager["Client"]):
    def __init__(self, service: Service) -> None:
        self.service, self._address, self._timeout = service, service.address, _timeout()
        self._session = import_extra("requests", "fetch").Session()
        self._session.headers["User-Agent"] = f"symbio/{__version__}"
        self._session.max_redirects = _MOST_REDIRECTS
        self._session.hooks["response"].append(lambda reply, **_: time.sleep(PAUSE) if reply.is_redirect else None)

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def get(self, path: str, item: str, **query: str) -> bytes:
        """Return a reply's content, which is neither empty nor an HTML page. `item` is for messages."""
        name = self.service.name
        for attempt in range(1, ATTEMPTS + 1):
            try:
                with self._turn():
                    data = self._request(f"{self._address}/{path}", item, query)
                break
            except _TransientError as error:
                if attempt == ATTEMPTS or error.wait > _LONGEST_RETRY_AFTER:
                    raise DownloadError(
                        f"Could not get {item}: {name} {error} ({attempt} of {ATTEMPTS} tries). "
                        f"Check the connection and {self.service.setting}, or try later."
                    ) from None
                time.sleep(max(error.wait, PAUSE * 2**attempt))
        if not data.strip():
            raise DownloadError(f"{name} sent an empty reply for {item}. Check the id, or try later.")
        start = b"" if data.startswith(b"PK") else data[:1000].lower()
        if any(tag in start for tag in (b"<!doctype html", b"<html")) and b"<sbml" not in start:
            raise DownloadError(
                f"{name} sent an HTML page in place of {item}. It may be down, or a proxy may want a login."
            )
        return data

    @contextlib.contextmanager
    def _turn(self) -> Iterator[None]:
        """Wait for the pause after the last request, whichever process made it."""
        from filelock import FileLock

        stamp = writable_folder() / f"{self.service.name.lower()}.last-request"
        with FileLock(stamp.with_suffix(".lock")):
            last = finite(stamp.read_text()) if stamp.exists() else None
            time.sleep(min(PAUSE, max(0, (last or 0) + PAUSE - time.time())))
            try:
                yield
            finally:
                stamp.write_text(str(time.time()))

    def _request(self, url: str, item: str, query: dict[str, str]) -> bytes:
        errors, lower = (import_extra(module, "fetch").exceptions for module in ("requests", "urllib3"))
        try:
            with self._session.get(url, params=query, timeout=self._timeout, stream=True) as reply:
                self._check_status(reply, item)
                return self._content(reply, item)
        except (errors.Timeout, lower.TimeoutError):
            raise _TransientError(f"did not answer within {self._timeout:g} s, which SYMBIO_TIMEOUT sets") from None
        except errors.SSLError:
            raise DownloadError(f"Could not get {item}: no trusted connection to {self.service.name}.") from None
        except errors.ConnectionError:
            raise _TransientError("could not be reached") from None
        except (errors.RequestException, lower.LocationValueError) as error:
            raise DownloadError(f"Could not get {item} from {self.service.name}: {error}") from None
        except lower.HTTPError:
            raise _TransientError("broke off its reply") from None

    def _check_status(self, reply: Any, item: str) -> None:
        status, name = reply.status_code, self.service.name
        if status == 400:
            raise InputError(f"{name} did not understand the request for {item} (HTTP 400). Check the id.")
        if status in (404, 410):
            raise NotFoundError(f"{name} has no {item} (HTTP {status}). Check the id.")
        if status in (408, 429) or status >= 500:
            raise _TransientError(f"answered HTTP {status}", finite(reply.headers.get("Retry-After")) or 0)
        if status == 403:
            raise DownloadError(f"{name} refused {item} (HTTP 403). {self.service.when_refused}")
        if status not in (200, 204):
            raise DownloadError(f"{name} answered HTTP {status} for {item}. Check {self.service.setting}.")

    def _content(self, reply: Any, item: str) -> bytes:
        limit = _TIMEOUTS_A_DOWNLOAD * self._timeout
        data, deadline = bytearray(), time.monotonic() + limit
        while chunk := reply.raw.read1(2**16, decode_content=True):
            data += chunk
            if len(data) > MAX_BYTES:
                raise DownloadError(f"{item} holds more than {MAX_BYTES >> 20} MB, which is the limit.")
            if time.monotonic() > deadline:
                raise DownloadError(f"{item} took over {limit:g} s to arrive. Raise SYMBIO_TIMEOUT, or try later.")
        return bytes(data)
