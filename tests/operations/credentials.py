"""A certificate authority and an OAuth token endpoint, made afresh for each test run."""

import base64
import ipaddress
import json
import threading
import time
import urllib.parse
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa

PEM = serialization.Encoding.PEM
AUDIENCE = "kafka"


class Authority:
    def __init__(self, folder, name):
        self._folder, self._name, self._key = folder, name, ec.generate_private_key(ec.SECP256R1())
        self.certificate = self._sign(name, self._key, x509.BasicConstraints(ca=True, path_length=0))

    def issue(self, name, password=None):
        """The paths of a certificate for 127.0.0.1 and of its key."""
        key, path = ec.generate_private_key(ec.SECP256R1()), self._folder / f"{name}.key"
        lock = serialization.BestAvailableEncryption(password.encode()) if password else serialization.NoEncryption()
        path.write_bytes(key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, lock))
        return self._sign(
            name, key, x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
        ), path

    def _sign(self, name, key, extension):
        now, path = datetime.now(UTC), self._folder / f"{name}.crt"
        issuer, subject = (x509.Name.from_rfc4514_string(f"CN={who}") for who in (self._name, name))
        day, serial = timedelta(days=1), x509.random_serial_number()
        draft = x509.CertificateBuilder(issuer, subject, key.public_key(), serial, now - day, now + day)
        path.write_bytes(draft.add_extension(extension, False).sign(self._key, hashes.SHA256()).public_bytes(PEM))
        return path


def _base64(value):
    return base64.urlsafe_b64encode(value).rstrip(b"=").decode()


class TokenEndpoint(ThreadingHTTPServer):
    """Grants signed tokens for client credentials, and publishes the key that a broker checks them with."""

    def __init__(self, secret):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.secret, self.scopes, self._key = secret, [], rsa.generate_private_key(65537, 2048)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def keys(self):
        modulus = _base64(self._key.public_key().public_numbers().n.to_bytes(256))
        return {"keys": [{"kty": "RSA", "kid": "only", "use": "sig", "alg": "RS256", "n": modulus, "e": "AQAB"}]}

    def token(self, client):
        now = int(time.time())
        claims = {"sub": client, "aud": AUDIENCE, "iss": self.url, "iat": now, "exp": now + 3600}
        signed = ".".join(_base64(json.dumps(part).encode()) for part in ({"alg": "RS256", "kid": "only"}, claims))
        return f"{signed}.{_base64(self._key.sign(signed.encode(), padding.PKCS1v15(), hashes.SHA256()))}"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._answer(200, self.server.keys())

    def do_POST(self):
        form = urllib.parse.parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        client, _, secret = base64.b64decode(self.headers["Authorization"].split()[1]).decode().partition(":")
        self.server.scopes += form.get("scope", [])
        if secret == self.server.secret and form["grant_type"] == ["client_credentials"]:
            self._answer(200, {"access_token": self.server.token(client), "token_type": "Bearer"})
        else:
            self._answer(401, {"error": "invalid_client"})

    def _answer(self, status, content):
        body = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        """Tests read standard error, which must hold only what Uptake wrote."""
