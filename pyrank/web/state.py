"""The state that all requests of one server share."""

import threading
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus

from flask import abort, current_app

from pyrank.web.config import ServerConfig
from pyrank.web.store import UploadStore
from pyrank.web.upload import Upload

EXTENSION_KEY = "pyrank"

_MAX_EXPIRY_INTERVAL_SECONDS = 10


class ServerState:
    """The uploads and the background threads. `close` removes the former and stops the latter."""

    def __init__(self, config: ServerConfig) -> None:
        self.config = config
        self.store = UploadStore(config)
        self.fit_executor = ThreadPoolExecutor(config.max_concurrent_fits, "pyrank-fit")
        self._close_event = threading.Event()
        threading.Thread(target=self._run_expiry_loop, name="pyrank-expiry", daemon=True).start()

    def close(self) -> None:
        """Remove every upload, and wait for the cancelled fits to stop."""
        self._close_event.set()
        self.store.remove_all_uploads()
        self.fit_executor.shutdown(cancel_futures=True)

    def _run_expiry_loop(self) -> None:
        interval_seconds = min(self.config.expiry_seconds, _MAX_EXPIRY_INTERVAL_SECONDS)
        while not self._close_event.wait(interval_seconds):
            self.store.remove_expired_uploads()


def get_state() -> ServerState:
    """Return the state of the application that handles the current request."""
    state: ServerState = current_app.extensions[EXTENSION_KEY]
    return state


def get_upload_or_abort(upload_id: str) -> Upload:
    """Return the upload, or respond with 404."""
    upload = get_state().store.get_upload(upload_id)
    if upload is None:
        abort(HTTPStatus.NOT_FOUND, "This upload has expired or was deleted. Upload it again.")
    return upload
