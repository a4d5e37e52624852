"""A private certificate authority, through the openssl command."""

import subprocess
from pathlib import Path

CURVE = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256")


def openssl(*args, input=None):
    return subprocess.run(["openssl", *map(str, args)], input=input, capture_output=True, check=True).stdout


class Authority:
    def __init__(self, folder, name):
        self.folder = Path(folder)
        self.certificate, self.key = self.folder / f"{name}.crt", self.folder / f"{name}-secret.key"
        files = ("-keyout", self.key, "-out", self.certificate)
        openssl("req", "-x509", *CURVE, "-nodes", "-subj", f"/CN={name}", "-days", 2, *files)

    def issue(self, name, subject=None, days=2, rsa=False, password=None, trusts=None):
        """Returns the stem of a key repository: a key, its certificate, and the authority that it trusts."""
        stem = self.folder / name
        algorithm = ("-newkey", "rsa:2048") if rsa else CURVE
        lock = ("-passout", f"pass:{password}") if password else ("-nodes",)
        request = openssl(
            "req", *algorithm, *lock, "-subj", subject or f"/O=Bank/CN={name}", "-keyout", f"{stem}.key"
        )
        signer = ("-CA", self.certificate, "-CAkey", self.key)
        openssl("x509", "-req", *signer, "-days", days, "-out", f"{stem}.crt", input=request)
        Path(f"{stem}.pem").write_bytes((trusts or self).certificate.read_bytes())
        return str(stem)
