"""Where Kafka is, how to log in, and what a deployment's topics and groups are called."""

import re
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from models.errors import SettingError

Secret = Annotated[str | None, Parameter(show_default=False, allow_leading_hyphen=True)]

RESERVED = (
    "auto.offset.reset",
    "enable.auto.commit",
    "enable.auto.offset.store",
    "enable.idempotence",
    "enable.partition.eof",
    "group.id",
    "group.protocol",
    "partition.assignment.strategy",
    "transactional.id",
)
"""Properties that the promise to lose nothing rests on."""


@Parameter(name="*", group="Kafka")
@dataclass(frozen=True, kw_only=True)
class KafkaSettings:
    broker: str = "127.0.0.1:9092"
    """HOST:PORT of a broker, or several separated by commas."""

    topics: Annotated[tuple[str, ...], Parameter(alias="--topic")] = ("tweets",)
    """The topic of posts. Repeat the option, or separate with commas, for several."""

    name: str = "adopter"
    """Prefixes this deployment's own topics and groups, as in adopter-predictions."""

    tls: bool = False
    """Connect with TLS. Any of the --tls-* files implies it."""

    tls_ca: Path | None = None
    """The certificates to trust, as PEM, if not the system's."""

    tls_certificate: Path | None = None
    """This client's certificate, as PEM."""

    tls_key: Path | None = None
    """That certificate's private key, as PEM, unless it is in the same file."""

    tls_key_password: Secret = field(default=None, repr=False)
    """The key's password. Prefer UPTAKE_TLS_KEY_PASSWORD."""

    sasl: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"] | None = None
    """The SASL mechanism."""

    sasl_username: str | None = None
    """The user name, or the OAuth client id."""

    sasl_password: Secret = field(default=None, repr=False)
    """The password, or the OAuth client secret. Prefer UPTAKE_SASL_PASSWORD."""

    oauth_token_url: str | None = None
    """The OIDC token endpoint, for OAUTHBEARER."""

    kafka_property: tuple[str, ...] = field(default=(), repr=False)
    """Any other librdkafka property, as KEY=VALUE, for every client. Repeat for several."""

    def __post_init__(self) -> None:
        for name in (self.name, *self.sources):
            if not re.fullmatch(r"[\w.-]{1,200}", name, re.ASCII):
                raise SettingError(f"{name!r} cannot name a Kafka topic: use letters, digits, '.', '_' and '-'")
        if not all("=" in pair for pair in self.kafka_property):
            raise SettingError("--kafka-property takes KEY=VALUE")
        if reserved := [key for key in self._others() if key in RESERVED]:
            raise SettingError(f"--kafka-property cannot set {reserved[0]}, which Uptake sets for each client itself")
        self._check_tls()
        self._check_sasl()

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys(name.strip() for names in self.topics for name in names.split(",")))

    def own(self, what: str) -> str:
        """The name of one of this deployment's topics or groups, such as `own("predictions")`."""
        return f"{self.name}-{what}"

    def properties(self) -> dict[str, str]:
        """What every librdkafka client is given."""
        tls = self.tls or self.tls_ca or self.tls_certificate
        values: dict[str, object] = {
            "bootstrap.servers": self.broker,
            "client.id": "uptake",
            "security.protocol": ("SASL_" if self.sasl else "") + ("SSL" if tls else "PLAINTEXT"),
            "ssl.ca.location": self.tls_ca,
            "ssl.certificate.location": self.tls_certificate,
            "ssl.key.location": self.tls_key or self.tls_certificate,
            "ssl.key.password": self.tls_key_password,
            "sasl.mechanism": self.sasl,
        }
        if self.oauth_token_url:
            values |= {
                "sasl.oauthbearer.method": "oidc",
                "sasl.oauthbearer.token.endpoint.url": self.oauth_token_url,
                "sasl.oauthbearer.client.id": self.sasl_username,
                "sasl.oauthbearer.client.secret": self.sasl_password,
            }
        else:
            values |= {"sasl.username": self.sasl_username, "sasl.password": self.sasl_password}
        given = {key: str(value) for key, value in values.items() if value is not None}
        return given | self._others()

    def _others(self) -> dict[str, str]:
        return dict(pair.split("=", 1) for pair in self.kafka_property)

    def _check_tls(self) -> None:
        """librdkafka reports each of these as a bare OpenSSL code."""
        if self.tls_key and not self.tls_certificate:
            raise SettingError("--tls-key needs --tls-certificate")
        for option, path in (("ca", self.tls_ca), ("certificate", self.tls_certificate), ("key", self.tls_key)):
            try:
                if path and not path.is_dir() and b"-----BEGIN " not in path.read_bytes():
                    raise SettingError(f"--tls-{option}: {path} is not PEM; convert it with openssl or keytool")
            except OSError as error:
                raise SettingError(f"--tls-{option}: cannot read {path}: {error.strerror}") from None
        if self.tls_certificate:
            try:
                context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
                context.load_cert_chain(self.tls_certificate, self.tls_key, self.tls_key_password or "")
            except OSError:
                raise SettingError(
                    f"{self.tls_key or self.tls_certificate} holds no key for {self.tls_certificate} that can be "
                    "opened: check --tls-key and --tls-key-password"
                ) from None

    def _check_sasl(self) -> None:
        """Half a login would otherwise be ignored, or show only as a broker that never answers."""
        if self.oauth_token_url and self.sasl != "OAUTHBEARER":
            raise SettingError("--oauth-token-url needs --sasl OAUTHBEARER")
        if not self.sasl and (self.sasl_username or self.sasl_password):
            raise SettingError("--sasl-username and --sasl-password need a mechanism, such as --sasl SCRAM-SHA-512")
        if not self.sasl or any(key.startswith("sasl.") for key in self._others()):
            return  # librdkafka has other ways to log in, and checks those itself
        if self.sasl == "OAUTHBEARER" and not self.oauth_token_url:
            raise SettingError("--sasl OAUTHBEARER needs --oauth-token-url")
        if not (self.sasl_username and self.sasl_password):
            raise SettingError(f"--sasl {self.sasl} needs --sasl-username and UPTAKE_SASL_PASSWORD")


DEFAULT_KAFKA = KafkaSettings()
