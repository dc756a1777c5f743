"""`pyrank serve` as a process: its interface, its token, its output and its exit."""

import signal
import socket
import urllib.request
from http.client import HTTPConnection
from urllib.error import HTTPError
from urllib.parse import urlsplit

import pytest
from support.cli import invoke_cli
from support.web import TIMEOUT_SECONDS, run_server_process


def test_serve_requires_token_and_logs_no_upload_when_on_other_interface(tmp_path):
    arguments = ("--host", "127.0.0.2", "--max-upload", "1")
    with run_server_process(*arguments, TMPDIR=str(tmp_path)) as (process, url):
        address = urlsplit(url)
        assert address.hostname == "127.0.0.2"
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        )
        with pytest.raises(HTTPError, match="403") as raised:
            opener.open(f"http://{address.netloc}/")
        raised.value.close()
        opener.open(url).close()
        form = b"text=judge,item,score%0AAnn,Confidential,x"
        with opener.open(f"http://{address.netloc}/uploads", form) as response:
            assert b"Confidential" in response.read()

        # An oversized request is refused from its header, before any of its body is sent.
        connection = HTTPConnection(address.netloc, timeout=TIMEOUT_SECONDS)
        connection.request("POST", "/uploads", headers={"Content-Length": str(10**9)})
        assert connection.getresponse().status == 413
        connection.close()

        process.send_signal(signal.SIGTERM)
        stdout, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
    assert process.returncode == 0
    assert (stdout, stderr) == ("", "Open this address in a browser. Ctrl-C stops the server.\n")
    assert not list(tmp_path.iterdir())


def test_serve_error_recommends_free_port_when_port_is_in_use():
    with socket.create_server(("127.0.0.1", 0)) as listening_socket:
        outcome = invoke_cli("serve", "--no-browser", "--port", listening_socket.getsockname()[1])
    assert outcome.exit_code == 2
    assert "--port 0" in outcome.stderr


def test_serve_error_names_extra_when_flask_is_missing(monkeypatch):
    def raise_missing_module(*arguments):
        raise ModuleNotFoundError(name="flask")

    monkeypatch.setattr("pyrank.cli.commands.serve.run_server", raise_missing_module)
    outcome = invoke_cli("serve", "--no-browser", "--port", 0)
    assert outcome.exit_code == 2
    assert '".[web]"' in outcome.stderr
