"""What the result pages and the downloads share: the finished fit of the requested upload."""

from dataclasses import dataclass
from typing import Any

from flask import abort, request, url_for

from pyrank.io import TableSchema
from pyrank.labels import Label, Labels
from pyrank.result import Result
from pyrank.web.decision import DecisionSettings
from pyrank.web.state import get_upload_or_abort
from pyrank.web.upload import Upload
from pyrank.web.views.navigation import redirect_to


@dataclass(frozen=True)
class Outcome:
    """An upload, the schema and the result of its fit, and the settings in the request's query."""

    upload_id: str
    upload: Upload
    schema: TableSchema
    result: Result
    settings: DecisionSettings

    def format_url(self, endpoint: str, **values: Any) -> str:
        """Return the URL of `endpoint` for the same upload and settings."""
        return url_for(endpoint, upload_id=self.upload_id, **values, **self.settings.to_query())

    def map_label_urls(self, endpoint: str, labels: Labels) -> dict[Label, str]:
        """Return each label's URL. It has an index, to keep labels out of logs and history."""
        return {label: self.format_url(endpoint, index=index) for index, label in enumerate(labels)}

    def format_command(self) -> str:
        """Return the command line that reproduces the report and the table."""
        command = self.schema.format_command(self.upload.file_name)
        return f"{command} {self.settings.format_flags()} --report report.html --csv ranking.csv"


def get_outcome_or_abort(upload_id: str) -> Outcome:
    """Return the outcome, or redirect to the progress screen if there is none."""
    upload = get_upload_or_abort(upload_id)
    with upload.lock:
        job, schema = upload.job, upload.reading.schema
    if job is None or schema is None or job.status != "finished":
        abort(redirect_to("fitting.show_progress", upload_id=upload_id))
    result = job.future.result()
    settings = DecisionSettings.from_query(request.args, len(result.items))
    return Outcome(upload_id, upload, schema, result, settings)
