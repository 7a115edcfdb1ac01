import pytest

from models.errors import SettingError
from streams.kafka.settings import KafkaSettings
from tests.operations.credentials import Authority

SECRET = "hunter2"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"sasl_password": SECRET}, "need a mechanism"),
        ({"sasl": "PLAIN", "sasl_password": SECRET}, "needs --sasl-username"),
        ({"sasl": "OAUTHBEARER", "sasl_username": "a", "sasl_password": SECRET}, "needs --oauth-token-url"),
        ({"sasl": "PLAIN", "oauth_token_url": "http://127.0.0.1/token"}, "needs --sasl OAUTHBEARER"),
        ({"kafka_property": (f"sasl.password:{SECRET}",)}, "takes KEY=VALUE"),
        ({"kafka_property": ("enable.auto.commit=true",)}, "cannot set enable.auto.commit"),
        ({"name": "two words"}, "cannot name a Kafka topic"),
    ],
)
def test_incomplete_or_harmful_settings_are_refused(given, message):
    with pytest.raises(SettingError, match=message) as refusal:
        KafkaSettings(**given)
    assert SECRET not in str(refusal.value)


def test_a_file_that_tls_cannot_use_is_named(tmp_path):
    authority = Authority(tmp_path, "authority")
    (certificate, key), (_, other_key) = authority.issue("client", SECRET), authority.issue("other")
    (tmp_path / "trust.jks").write_bytes(b"\xfe\xed\xfe\xed")
    for given, message in [
        ({"tls_ca": tmp_path / "absent.pem"}, "--tls-ca: cannot read .*absent.pem"),
        ({"tls_ca": tmp_path / "trust.jks"}, "trust.jks is not PEM"),
        ({"tls_key": key}, "needs --tls-certificate"),
        ({"tls_certificate": certificate}, "client.crt holds no key"),
        ({"tls_certificate": certificate, "tls_key": other_key}, "other.key holds no key"),
        ({"tls_certificate": certificate, "tls_key": key}, "--tls-key-password"),
        ({"tls_certificate": certificate, "tls_key": key, "tls_key_password": "wrong"}, "--tls-key-password"),
    ]:
        with pytest.raises(SettingError, match=message):
            KafkaSettings(**given)


def test_secrets_stay_out_of_the_repr():
    secrets = {"sasl_password": SECRET, "tls_key_password": SECRET, "kafka_property": (f"ssl.key.pem={SECRET}",)}
    assert SECRET not in repr(KafkaSettings(sasl="PLAIN", sasl_username="ada", **secrets))


@pytest.mark.parametrize(
    "arguments",
    [
        ["--help"],
        ["--sasl-pasword", SECRET],
        [f"--sasl-pasword={SECRET}"],
        ["--sasl-password", f"-{SECRET}", "--shard", "bad"],
        ["--kafka-property", f"sasl.pasword={SECRET}"],
    ],
)
def test_secrets_stay_out_of_help_and_usage_errors(arguments, uptake, monkeypatch, tmp_path):
    config = tmp_path / "uptake.toml"
    config.write_text(f'sasl = "PLAIN"\nsasl-username = "ada"\ntls-key-password = "{SECRET}"\n')
    monkeypatch.setenv("UPTAKE_SASL_PASSWORD", SECRET)
    # With no broker named, no mistake in this test can reach one.
    result = uptake("doctor", "--config", config, "--broker", "", *arguments)
    assert (result.code == 0) == (arguments == ["--help"])
    assert result.out + result.err
    assert SECRET not in result.out + result.err
