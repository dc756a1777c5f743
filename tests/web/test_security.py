"""The `Host`, `Origin` and token checks. The test client opens no socket."""

from ipaddress import ip_address

import pytest
from support.web import open_client, post_file

from pyrank import InputError
from pyrank.web.config import ServerConfig

TOKEN = "0123456789abcdef"
EXAMPLE_FORM = {"example": "votes"}


@pytest.mark.parametrize(
    ("host", "expected_status"),
    [
        ("127.0.0.1:8765", 200),
        ("LOCALHOST:8765", 200),
        ("localhost", 200),
        ("other.test:8765", 400),
        ("localhost.other.test", 400),
        ("127.0.0.1.other.test", 400),
        ("other.test@localhost", 400),
        ("localhost/other.test", 400),
        ("127.0.0.2", 400),
        ("[", 400),
    ],
)
def test_host_check_accepts_only_own_addresses(client, host, expected_status):
    assert client.get("/", environ_overrides={"HTTP_HOST": host}).status_code == expected_status


@pytest.mark.parametrize(
    ("host", "expected_status"), [("127.0.0.2", 303), ("Panel.test", 303), ("other.test", 400)]
)
def test_host_check_accepts_addresses_and_listed_names_when_on_all_interfaces(
    host, expected_status
):
    settings = {"host": ip_address(0), "host_names": ("panel.test",), "access_token": TOKEN}
    with open_client(**settings) as client:
        assert client.get(f"/?token={TOKEN}", headers={"Host": host}).status_code == expected_status


@pytest.mark.parametrize(
    ("headers", "expected_status"),
    [
        ({"Origin": "http://localhost"}, 303),
        ({"Sec-Fetch-Site": "same-origin"}, 303),
        ({}, 303),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "http://localhost:9000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
    ],
)
def test_origin_check_rejects_forms_of_other_sites(client, headers, expected_status):
    response = client.post("/uploads", data=EXAMPLE_FORM, headers=headers)
    assert response.status_code == expected_status


def test_access_token_is_required_on_every_route():
    with open_client(access_token=TOKEN) as client:
        for rule in client.application.url_map.iter_rules():
            if rule.endpoint not in ("static", "report_stylesheet"):
                path = rule.build(dict.fromkeys(rule.arguments, "1"))[1]
                method = "POST" if "POST" in rule.methods else "GET"
                assert client.open(path, method=method).status_code == 403, path


def test_access_token_is_exchanged_for_cookie():
    with open_client(access_token=TOKEN) as client:
        assert client.get("/?token=é").status_code == 403
        assert client.get("/").status_code == 403
        response = client.get(f"/?token={TOKEN}")
        assert response.location == "/"
        assert "HttpOnly" in response.headers["Set-Cookie"]
        assert client.get("/").status_code == 200
        client.set_cookie(response.headers["Set-Cookie"].partition("=")[0], "invalid")
        assert client.get("/").status_code == 403


@pytest.mark.parametrize(
    "settings",
    [{"host": ip_address("127.0.0.2")}, {"host_names": ("panel.test",)}, {"access_token": "short"}],
)
def test_config_rejects_missing_or_short_token(settings):
    with pytest.raises(InputError, match="access token"):
        ServerConfig(**settings)


@pytest.mark.parametrize("path", ["/", "/missing"])
def test_response_forbids_inline_code_and_caching(client, path):
    headers = client.get(path).headers
    assert headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert headers["Cache-Control"] == "no-store"


def test_internal_error_log_omits_content_and_address(client, monkeypatch, caplog):
    def raise_with_content(upload):
        raise RuntimeError(upload.content)

    preview_url = post_file(client, "judge,item,score\nAnn,Confidential,1\n").location
    monkeypatch.setattr("pyrank.web.views.preview.build_preview_table", raise_with_content)
    response = client.get(preview_url)
    assert response.status_code == 500
    assert "RuntimeError" in caplog.text
    assert "Confidential" not in caplog.text + response.text
    assert preview_url.split("/")[2] not in caplog.text
