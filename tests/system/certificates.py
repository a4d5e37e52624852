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

    def issue(self, name, subject=None, days=2, rsa=False, password=None, trusts=None, purpose=None):
        """Returns the stem of a key repository: a key, its certificate, and the authority that it trusts."""
        stem = self.folder / name
        algorithm = ("-newkey", "rsa:2048") if rsa else CURVE
        lock = ("-passout", f"pass:{password}") if password else ("-nodes",)
        usage = ("-addext", f"extendedKeyUsage={purpose}") if purpose else ()
        request = openssl(
            "req",
            *algorithm,
            *lock,
            "-subj",
            subject or f"/O=Bank/CN={name}",
            "-keyout",
            f"{stem}.key",
            *usage,
        )
        signer = (
            "-CA",
            self.certificate,
            "-CAkey",
            self.key,
            *(("-copy_extensions", "copy") if purpose else ()),
        )
        openssl("x509", "-req", *signer, "-days", days, "-out", f"{stem}.crt", input=request)
        Path(f"{stem}.pem").write_bytes((trusts or self).certificate.read_bytes())
        return str(stem)

    def revoke(self, form, name):
        """Returns a revocation list, as PEM or DER, with the certificate that was issued under this name."""
        index, settings = self.folder / "index", self.folder / "ca.cnf"
        index.write_text("")
        settings.write_text(f"[ca]\ndefault_ca=own\n[own]\ndatabase={index}\ndefault_md=sha256\n")
        signer = ("ca", "-config", settings, "-cert", self.certificate, "-keyfile", self.key)
        openssl(*signer, "-revoke", self.folder / f"{name}.crt")
        return openssl("crl", "-outform", form, input=openssl(*signer, "-gencrl", "-crldays", 1))
