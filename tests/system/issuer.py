"""An issuer of JSON Web Tokens, through the openssl command."""

import base64
import hmac
import json
import os
import time

from certificates import openssl

NAME = "https://id.example/bank"
CURVES = {"256": ("P-256", 32), "384": ("P-384", 48), "512": ("P-521", 66)}


def encoded(value):
    data = value if isinstance(value, bytes) else json.dumps(value).encode()
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class Key:
    """Makes a key for an algorithm such as RS256, and signs with it."""

    def __init__(self, folder, algorithm="ES256", rsa_bits=2048, secret=None):
        self.used_for(algorithm)
        self.secret, self.path = secret or os.urandom(64), folder / f"{os.urandom(8).hex()}.key"
        if self.family == "ES":
            kind = ("EC", "-pkeyopt", f"ec_paramgen_curve:{CURVES[self.bits][0]}")
        else:
            kind = ("RSA", "-pkeyopt", f"rsa_keygen_bits:{rsa_bits}")
        if self.family != "HS":
            openssl("genpkey", "-algorithm", *kind, "-out", self.path)

    def used_for(self, algorithm):
        self.algorithm, self.family, self.bits = algorithm, algorithm[:2], algorithm[2:]
        return self

    def pem(self):
        return openssl("pkey", "-in", self.path, "-pubout").decode()

    def certificate(self):
        return openssl("req", "-x509", "-key", self.path, "-subj", "/CN=issuer").decode()

    def jwk(self, **more):
        if self.family == "HS":
            return {"kty": "oct", "k": encoded(self.secret), **more}
        if self.family == "ES":
            curve, width = CURVES[self.bits]
            point = openssl("pkey", "-in", self.path, "-pubout", "-outform", "DER")[-2 * width :]
            return {
                "kty": "EC",
                "crv": curve,
                "x": encoded(point[:width]),
                "y": encoded(point[width:]),
                **more,
            }
        modulus = openssl("rsa", "-in", self.path, "-noout", "-modulus").decode().partition("=")[2]
        return {"kty": "RSA", "n": encoded(bytes.fromhex(modulus)), "e": "AQAB", **more}

    def sign(self, text):
        if self.family == "HS":
            return hmac.digest(self.secret, text, f"sha{self.bits}")
        pss = ("-sigopt", "rsa_padding_mode:pss", "-sigopt", "rsa_pss_saltlen:digest") * (self.family == "PS")
        signature = openssl("dgst", f"-sha{self.bits}", "-sign", self.path, *pss, input=text)
        if self.family != "ES":
            return signature
        numbers = openssl("asn1parse", "-inform", "DER", input=signature).decode().splitlines()[1:]
        return b"".join(int(line.split(":")[-1], 16).to_bytes(CURVES[self.bits][1]) for line in numbers)

    def token(self, header=None, **changes):
        """For ann on QM1, for an hour. A claim of None is left out."""
        claims = {"iss": NAME, "aud": "QM1", "sub": "ann", "exp": int(time.time()) + 3600, **changes}
        claims = {name: value for name, value in claims.items() if value is not None}
        text = f"{encoded({'alg': self.algorithm, 'typ': 'JWT', **(header or {})})}.{encoded(claims)}"
        return f"{text}.{encoded(self.sign(text.encode()))}"


def trust(qmgr, keys, settings=""):
    """Restarts the queue manager with the issuer in its qm.ini."""
    (qmgr.folder / "issuer.keys").write_text(keys)
    (qmgr.folder / "qm.ini").write_text(f"JWKS:\n   IssuerName={NAME}\n   KeyFile=issuer.keys\n{settings}")
    qmgr.restart()
