import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.brokers import ROOT
from tests.operations.credentials import Authority
from tests.operations.secured import PASSWORD, TRUSTED

MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER")
WRONG = "a mistaken secret"


@pytest.fixture(scope="module")
def logins(secured):
    tls = ["--tls-ca", secured.authority.certificate]
    certificate, key = secured.authority.issue(TRUSTED, PASSWORD)
    both = secured.folder / "both.pem"
    both.write_text(key.read_text() + certificate.read_text())
    mutual = ["--broker", secured.listeners["MUTUAL"], *tls, "--tls-key-password", PASSWORD]
    account = ["--sasl", "PLAIN", "--sasl-username", TRUSTED, "--sasl-password", PASSWORD]
    return {mechanism: secured.login(mechanism=mechanism) for mechanism in MECHANISMS} | {
        "tls": ["--broker", secured.listeners["TLS"], *tls],
        "certificate": [*mutual, "--tls-certificate", certificate, "--tls-key", key],
        "one-file": [*mutual, "--tls-certificate", both],
        "no-tls": ["--broker", secured.listeners["BARE"], *account],
    }


@pytest.mark.parametrize("way", [*MECHANISMS, "tls", "certificate", "one-file", "no-tls"])
def test_the_admin_client_producer_and_consumer_all_log_in(way, logins, secured, uptake, tmp_path):
    post = {"user": "ada", "hashtag": "kafka", "timestamp": 1_700_000_000}
    (tmp_path / "posts.jsonl").write_text(json.dumps(post))
    options = [*logins[way], "--topic", f"login-{way}"]
    published = uptake("publish", tmp_path / "posts.jsonl", *options)
    assert published.code == 0, published.err
    read = uptake("inspect", *options, "--out", tmp_path / "read.tsv")
    assert read.code == 0, read.err
    assert "ada\tkafka\t1700000000" in (tmp_path / "read.tsv").read_text()
    assert PASSWORD not in published.out + published.err + read.out + read.err


def test_another_property_reaches_the_token_endpoint(logins, secured, uptake):
    result = uptake("doctor", *logins["OAUTHBEARER"], "--kafka-property", "sasl.oauthbearer.scope=streams")
    assert result.code == 0, result.out + result.err
    assert "streams" in secured.tokens.scopes


@pytest.fixture(scope="module")
def refusals(secured, tmp_path_factory):
    """Real processes, since librdkafka writes past Python's streams. Each waits out a timeout, so they run together."""
    stranger, tls = Authority(tmp_path_factory.mktemp("stranger"), "stranger"), secured.listeners["TLS"]
    trusting = ["--tls-ca", secured.authority.certificate]
    attempts = {mechanism: secured.login(mechanism=mechanism, password=WRONG) for mechanism in MECHANISMS} | {
        "another authority": ["--broker", tls, "--tls-ca", stranger.certificate],
        "another host name": ["--broker", tls.replace("127.0.0.1", "localhost"), *trusting],
        "no certificate": ["--broker", secured.listeners["MUTUAL"], *trusting],
    }

    def attempt(options):
        command = [sys.executable, "-m", "streams", "doctor", *map(str, options)]
        environment = os.environ | {"UPTAKE_KAFKA_PROPERTY": "broker.address.family=v4"}
        return subprocess.run(command, capture_output=True, text=True, cwd=ROOT, env=environment)

    with ThreadPoolExecutor(len(attempts)) as pool:
        return dict(zip(attempts, pool.map(attempt, attempts.values()), strict=True))


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ("PLAIN", "Invalid username or password"),
        ("SCRAM-SHA-256", "invalid credentials"),
        ("SCRAM-SHA-512", "invalid credentials"),
        ("OAUTHBEARER", "invalid_client"),
        ("another authority", "certificate verify failed"),
        ("another host name", "certificate verify failed"),
        ("no certificate", "certificate"),
    ],
)
def test_a_refused_login_is_one_line_without_the_secret(mistake, cause, refusals):
    result = refusals[mistake]
    (line,) = (result.stdout + result.stderr).splitlines()
    assert result.returncode == 1
    assert cause in line
    assert WRONG not in line
