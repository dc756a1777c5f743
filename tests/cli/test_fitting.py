"""The command-line options of the fit and of the loss."""

from pathlib import Path

import pytest
from support.cli import invoke_cli

POLL = Path(__file__).parents[2] / "examples" / "poll.txt"


@pytest.mark.parametrize("text", ["top2", "top=2", "top-2", "top:", "1,2,3", ""])
def test_loss_option_exits_with_usage_error_when_syntax_is_invalid(text):
    result = invoke_cli("rank", POLL, "--loss", text)
    assert result.exit_code == 2
    assert "is not ETA,THETA, top:K, mode or NAME:PARAMETERS" in result.stderr
