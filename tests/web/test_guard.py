import pytest

from models.errors import SettingError
from streams.web.api import ROUTES
from streams.web.settings import WebSettings
from tests.web.helpers import TOKEN, Held, served

BEARER = {"Authorization": f"Bearer {TOKEN}"}
GUARDED = [("/", None), ("/api/openapi.json", None)]
GUARDED += [(route.path, b"{}" if route.method == "POST" else None) for route in ROUTES]


def statuses(client, headers):
    return {client.send(path, body, headers).status for path, body in GUARDED}


def monitoring_is_open(client):
    paths = ("/metrics", "/healthz", "/readyz")
    return all(client.send(path, headers={"Host": "uptake.example:9464"}).status == 200 for path in paths)


def test_beyond_loopback_without_a_token_only_metrics_and_health_are_open(engine):
    with served(Held(engine), host="0.0.0.0", token="") as client:
        assert statuses(client, {}) == statuses(client, {"Authorization": "Bearer "}) == {403}
        assert "UPTAKE_TOKEN" in client.send("/").text
        assert monitoring_is_open(client)


@pytest.mark.parametrize("host", ["0.0.0.0", "127.0.0.1"])
def test_a_token_that_is_set_is_needed(engine, host):
    with served(Held(engine), host=host, token=TOKEN) as client:
        for wrong in ("", "Bearer", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer é"):
            assert statuses(client, {"Authorization": wrong}) == {401}
        assert client.send(f"/api/cascades?token={TOKEN}").status == 401
        assert client.send("/api/cascades", headers=BEARER).status == client.send("/", headers=BEARER).status == 200
        assert monitoring_is_open(client)


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST.:80", "127.0.0.1:9464", "[::1]:9464"])
def test_loopback_answers_to_its_own_names(client, host):
    assert client.send("/api/cascades", headers={"Host": host}).status == 200


@pytest.mark.parametrize("host", ["other.example", "localhost.other.example", "127.0.0.1.example", "192.0.2.1", ""])
def test_loopback_answers_to_no_other_name(client, host):
    assert statuses(client, {"Host": host}) == {403}
    assert monitoring_is_open(client)


def test_with_a_token_it_answers_to_addresses_and_the_allowed_names(engine):
    with served(Held(engine), host="0.0.0.0", token=TOKEN, allowed_host=("Uptake.example:443",)) as client:
        for host, status in {"uptake.example": 200, "192.0.2.1:9464": 200, "other.example": 403}.items():
            assert client.send("/api/cascades", headers=BEARER | {"Host": host}).status == status


def test_other_sites_can_link_to_the_page_but_not_use_the_api(client):
    headers = {"Sec-Fetch-Site": "cross-site"}
    assert client.send("/api/cascades", headers=headers).status == 403
    assert "frame-ancestors 'none'" in client.send("/", headers=headers).headers["Content-Security-Policy"]


def test_weak_settings_are_refused_and_the_token_is_never_shown():
    with pytest.raises(SettingError, match="16") as refused:
        WebSettings(token="hunter2")
    with pytest.raises(SettingError, match="UPTAKE_TOKEN"):
        WebSettings(allowed_host=("uptake.example",))
    assert "hunter2" not in str(refused.value)
    assert TOKEN not in repr(WebSettings(token=TOKEN))
