"""One real broker with an authorizer and a loopback listener for each way of logging in."""

import os
from unittest import mock

from confluent_kafka import ConsumerGroupTopicPartitions
from confluent_kafka.admin import (
    AclBinding,
    AclBindingFilter,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)

from tests.brokers import Kafka, free_port, wait_for
from tests.operations.credentials import AUDIENCE, Authority

PASSWORD = "correct horse, battery=staple"
TRUSTED, LIMITED = "trusted", "limited"
"""Two accounts: one may do anything, the other only what a test grants it."""
PROTOCOLS = {"TLS": "SSL", "MUTUAL": "SSL", "LOGIN": "SASL_SSL", "BARE": "SASL_PLAINTEXT"}
_SECURITY = "org.apache.kafka.common.security"


class SecuredKafka(Kafka):
    """`address` stays open to an anonymous administrator. `listeners` has the other addresses."""

    def __init__(self, folder, tokens):
        super().__init__(folder)
        self.tokens, self.authority = tokens, Authority(folder, "authority")
        self.listeners = {name: f"127.0.0.1:{free_port()}" for name in PROTOCOLS}
        addresses = self.listeners | {"PLAINTEXT": self.address, "CONTROLLER": f"127.0.0.1:{self.controller_port}"}
        keystore = folder / "keystore.pem"
        keystore.write_text("".join(path.read_text() for path in self.authority.issue("broker")))
        accounts = " ".join(f'user_{user}="{PASSWORD}"' for user in (TRUSTED, LIMITED))
        plain, scram = (
            f"{_SECURITY}.plain.PlainLoginModule required {accounts};",
            f"{_SECURITY}.scram.ScramLoginModule required;",
        )
        oauth = f"{_SECURITY}.oauthbearer.OAuthBearer"
        self.properties = [
            "listeners=" + ",".join(f"{name}://{address}" for name, address in addresses.items()),
            "listener.security.protocol.map="
            + ",".join(f"{name}:{PROTOCOLS.get(name, 'PLAINTEXT')}" for name in addresses),
            "num.network.threads=1",
            "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            f"super.users=User:ANONYMOUS;User:{TRUSTED};User:CN={TRUSTED}",
            "ssl.keystore.type=PEM",
            f"ssl.keystore.location={keystore}",
            "ssl.truststore.type=PEM",
            f"ssl.truststore.location={self.authority.certificate}",
            "listener.name.mutual.ssl.client.auth=required",
            "listener.name.bare.sasl.enabled.mechanisms=PLAIN",
            f"listener.name.bare.plain.sasl.jaas.config={plain}",
            "listener.name.login.sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
            f"listener.name.login.plain.sasl.jaas.config={plain}",
            f"listener.name.login.scram-sha-256.sasl.jaas.config={scram}",
            f"listener.name.login.scram-sha-512.sasl.jaas.config={scram}",
            f"listener.name.login.oauthbearer.sasl.jaas.config={oauth}LoginModule required;",
            f"listener.name.login.oauthbearer.sasl.server.callback.handler.class={oauth}ValidatorCallbackHandler",
            f"sasl.oauthbearer.jwks.endpoint.url={tokens.url}/keys",
            f"sasl.oauthbearer.expected.audience={AUDIENCE}",
            f"sasl.oauthbearer.expected.issuer={tokens.url}",
        ]

    def start(self):
        allowed = f"-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls={self.tokens.url}/keys"
        with mock.patch.dict(os.environ, JAVA_TOOL_OPTIONS=f"{os.environ.get('JAVA_TOOL_OPTIONS', '')} {allowed}"):
            super().start()
        for mechanism in (ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512):
            account = UserScramCredentialUpsertion(TRUSTED, ScramCredentialInfo(mechanism, 4096), PASSWORD.encode())
            self.admin.alter_user_scram_credentials([account])[TRUSTED].result()
        return self

    def login(self, user=TRUSTED, mechanism="PLAIN", password=PASSWORD):
        """The options for SASL over TLS."""
        oauth = ["--oauth-token-url", f"{self.tokens.url}/token"] if mechanism == "OAUTHBEARER" else []
        account = ["--sasl", mechanism, "--sasl-username", user, "--sasl-password", password, *oauth]
        return ["--broker", self.listeners["LOGIN"], "--tls-ca", self.authority.certificate, *account]

    def grant(self, permissions):
        """Leave the limited account exactly these (resource type, name, operation). A final * makes a name a prefix."""
        everything = AclBindingFilter("any", None, "any", None, None, "any", "any")
        self.admin.delete_acls([everything])[everything].result()
        wanted = {
            AclBinding(
                kind,
                name.rstrip("*"),
                "prefixed" if "*" in name else "literal",
                f"User:{LIMITED}",
                "*",
                operation,
                "allow",
            )
            for kind, name, operation in permissions
        }
        for made in (self.admin.create_acls(list(wanted)) if wanted else {}).values():
            made.result()
        wait_for(lambda: set(self.admin.describe_acls(everything).result()) == wanted, "the permissions to apply")

    def committed(self, group):
        """The sum of a group's committed offsets."""
        offsets = self.admin.list_consumer_group_offsets([ConsumerGroupTopicPartitions(group)])[group].result()
        return sum(partition.offset for partition in offsets.topic_partitions)
