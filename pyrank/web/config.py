"""The settings of the web server."""

from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv6Address

from pyrank.errors import InputError

DEFAULT_HOST = IPv4Address("127.0.0.1")
DEFAULT_PORT = 8765
DEFAULT_MAX_UPLOAD_MEGABYTES = 20
DEFAULT_EXPIRY_MINUTES = 120
DEFAULT_MAX_CONCURRENT_FITS = 2
BYTES_PER_MEGABYTE = 1_000_000
MIN_TOKEN_LENGTH = 16


@dataclass(frozen=True, kw_only=True)
class ServerConfig:
    """Where the server listens, who may use it, and its limits.

    Attributes
    ----------
    host, port
        The address to listen on. Port 0 selects a free port.
    host_names
        Further names that the `Host` header may contain.
    access_token
        The secret that every client must present. Required unless `is_local`.
    max_upload_bytes, max_upload_count
        The size of one upload, and the number of uploads in memory.
    expiry_seconds
        An upload is removed this long after its last request.
    max_concurrent_fits
        Further fits are queued.
    """

    host: IPv4Address | IPv6Address = DEFAULT_HOST
    port: int = DEFAULT_PORT
    host_names: tuple[str, ...] = ()
    access_token: str | None = field(default=None, repr=False)
    max_upload_bytes: int = DEFAULT_MAX_UPLOAD_MEGABYTES * BYTES_PER_MEGABYTE
    max_upload_count: int = 50
    expiry_seconds: float = DEFAULT_EXPIRY_MINUTES * 60
    max_concurrent_fits: int = DEFAULT_MAX_CONCURRENT_FITS

    def __post_init__(self) -> None:
        is_token_checked = self.access_token is not None or not is_local(self.host, self.host_names)
        if is_token_checked and len(self.access_token or "") < MIN_TOKEN_LENGTH:
            raise InputError(
                f"the access token must have at least {MIN_TOKEN_LENGTH} characters",
                code="invalid_value",
                parameter="access_token",
            )


def is_local(host: IPv4Address | IPv6Address, host_names: tuple[str, ...]) -> bool:
    """Return whether the server is on the default interface, and has no name for a proxy."""
    return host == DEFAULT_HOST and not host_names
