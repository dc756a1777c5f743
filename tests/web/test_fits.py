"""The cap on concurrent fits, and their cancellation."""

from concurrent.futures import CancelledError
from contextlib import closing

from support.web import TIMEOUT_SECONDS, simulate_score_table, wait_until

from pyrank.web.config import ServerConfig
from pyrank.web.examples import load_example
from pyrank.web.state import ServerState
from pyrank.web.upload import Upload


def test_queued_fit_starts_when_running_fit_is_cancelled():
    slow_upload = Upload("large.csv", simulate_score_table(5000, 300).encode())
    queued_upload = load_example("votes")
    with closing(ServerState(ServerConfig(max_concurrent_fits=1))) as state:
        slow_upload.start_fit(state.fit_executor)
        queued_upload.start_fit(state.fit_executor)
        slow_job = slow_upload.job
        wait_until(lambda: slow_job.fraction > 0)
        assert (slow_job.status, queued_upload.job.status) == ("running", "queued")

        slow_upload.cancel_fit()
        assert isinstance(slow_job.future.exception(TIMEOUT_SECONDS), CancelledError)
        wait_until(lambda: queued_upload.job.status == "finished")
