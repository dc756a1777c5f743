"""The expiry and the capacity of the upload store."""

import weakref
from contextlib import closing

import pytest
from support.web import wait_until

from pyrank import InputError
from pyrank.web.config import ServerConfig
from pyrank.web.examples import load_example
from pyrank.web.state import ServerState
from pyrank.web.store import UploadStore


def test_upload_expires_only_after_idle_period():
    now = 0
    store = UploadStore(ServerConfig(expiry_seconds=10), lambda: now)
    used_id = store.add_upload(load_example("votes"))
    idle_id = store.add_upload(load_example("votes"))
    now = 9
    assert store.get_upload(used_id) is not None
    now = 18
    assert store.get_upload(used_id) is not None
    assert store.get_upload(idle_id) is None


def test_store_rejects_upload_when_full():
    store = UploadStore(ServerConfig(max_upload_count=1))
    upload_id = store.add_upload(load_example("votes"))
    with pytest.raises(InputError, match="limit of 1 uploads"):
        store.add_upload(load_example("votes"))
    store.remove_upload(upload_id)
    assert store.add_upload(load_example("votes")) != upload_id


def test_expired_upload_is_freed_without_further_request():
    with closing(ServerState(ServerConfig(expiry_seconds=0.05))) as state:
        upload = load_example("votes")
        reference = weakref.ref(upload)
        state.store.add_upload(upload)
        del upload
        wait_until(lambda: reference() is None)


def test_close_frees_uploads():
    with closing(ServerState(ServerConfig())) as state:
        reference = weakref.ref(
            state.store.get_upload(state.store.add_upload(load_example("votes")))
        )
        assert reference() is not None
    assert reference() is None
