"""Where Kafka is, how to log in, and what a deployment's topics and groups are called."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from models.errors import SettingError

Secret = Annotated[str | None, Parameter(show_default=False)]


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
    """That certificate's private key, as PEM."""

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
            "ssl.key.location": self.tls_key,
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
        return given | dict(pair.split("=", 1) for pair in self.kafka_property)


DEFAULT_KAFKA = KafkaSettings()
