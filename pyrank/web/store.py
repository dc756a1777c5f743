"""Holds uploads in memory, under unguessable identifiers, until they expire."""

import secrets
import threading
import time
from collections.abc import Callable

from pyrank.errors import InputError
from pyrank.web.config import ServerConfig
from pyrank.web.upload import Upload

_IDENTIFIER_BYTES = 24


class UploadStore:
    """A thread-safe mapping from identifiers to uploads. `clock` returns seconds."""

    def __init__(self, config: ServerConfig, clock: Callable[[], float] = time.monotonic) -> None:
        self._config = config
        self._clock = clock
        self._lock = threading.RLock()
        self._uploads: dict[str, Upload] = {}
        self._expiry_times: dict[str, float] = {}

    def add_upload(self, upload: Upload) -> str:
        """Store `upload` and return its identifier. Raises `InputError` if the store is full."""
        with self._lock:
            self.remove_expired_uploads()
            if len(self._uploads) >= self._config.max_upload_count:
                raise InputError(
                    f"the server already holds its limit of {len(self._uploads)} uploads; "
                    "delete one, or wait until one expires",
                    code="limit_exceeded",
                    limit=self._config.max_upload_count,
                )
            upload_id = secrets.token_urlsafe(_IDENTIFIER_BYTES)
            self._uploads[upload_id] = upload
            self._postpone_expiry(upload_id)
            return upload_id

    def get_upload(self, upload_id: str) -> Upload | None:
        """Return the upload, if it exists, and postpone its expiry."""
        with self._lock:
            self.remove_expired_uploads()
            if upload_id in self._uploads:
                self._postpone_expiry(upload_id)
            return self._uploads.get(upload_id)

    def remove_upload(self, upload_id: str) -> None:
        """Remove the upload, if it exists, and cancel its fit."""
        with self._lock:
            if upload := self._uploads.pop(upload_id, None):
                del self._expiry_times[upload_id]
                upload.close()

    def remove_expired_uploads(self) -> None:
        """Remove the uploads that no request has used for `expiry_seconds`."""
        with self._lock:
            now = self._clock()
            for upload_id, expiry_time in list(self._expiry_times.items()):
                if expiry_time <= now:
                    self.remove_upload(upload_id)

    def remove_all_uploads(self) -> None:
        """Remove every upload, and cancel every fit."""
        with self._lock:
            for upload_id in list(self._uploads):
                self.remove_upload(upload_id)

    def _postpone_expiry(self, upload_id: str) -> None:
        self._expiry_times[upload_id] = self._clock() + self._config.expiry_seconds
