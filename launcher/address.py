"""Where the web server listens."""

from __future__ import annotations

import errno
import http.client
import os
import socket
import time
from contextlib import closing
from dataclasses import dataclass

from . import Refusal

PORT_WAIT_S = 5

LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass(frozen=True)
class Address:
    ip: str
    port: int

    @classmethod
    def from_environment(cls) -> Address:
        host, port = os.environ.get("SOJOURN_HOST") or "127.0.0.1", os.environ.get("SOJOURN_PORT") or "8000"
        if not port.isdecimal() or not 0 < int(port) < 2**16:
            raise Refusal(f"SOJOURN_PORT must be a number from 1 to 65535, not {port!r}.")
        try:
            ipv4_first = sorted(socket.getaddrinfo(host.strip("[]"), None))
        except (socket.gaierror, UnicodeError) as error:
            raise Refusal(f"SOJOURN_HOST must be an address of this machine, not {host!r}.") from error
        return cls(str(ipv4_first[0][4][0]), int(port))

    @property
    def local_ip(self) -> str:
        return LOOPBACK_FOR.get(self.ip, self.ip)

    @property
    def url(self) -> str:
        host = f"[{self.local_ip}]" if ":" in self.ip else self.local_ip
        return os.environ.get("SOJOURN_URL", "").rstrip("/") or f"http://{host}:{self.port}"

    def require_free(self) -> None:
        """The web server of a killed start can outlive it by a moment, so a taken port gets that long."""
        deadline_s = time.monotonic() + PORT_WAIT_S
        while not self._is_free():
            if time.monotonic() > deadline_s:
                raise Refusal(f"Port {self.port} is already in use. Choose another with SOJOURN_PORT.")
            time.sleep(0.1)

    def _is_free(self) -> bool:
        try:
            family = socket.AF_INET6 if ":" in self.ip else socket.AF_INET
            socket.create_server((self.ip, self.port), family=family).close()
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                return False
            raise Refusal(f"Cannot listen on {self.ip}, port {self.port}: {os.strerror(error.errno or 0)}.") from error
        return True

    def is_healthy(self) -> bool:
        try:
            with closing(http.client.HTTPConnection(self.local_ip, self.port, timeout=5)) as connection:
                connection.request("GET", "/healthz")
                return connection.getresponse().status == http.HTTPStatus.OK
        except (OSError, http.client.HTTPException):
            return False
