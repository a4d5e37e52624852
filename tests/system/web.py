"""A queue manager with its web server, and a client for it."""

import base64
import http.client
import json
import shutil
import socket
from dataclasses import dataclass
from urllib.parse import quote

import pytest
from harness import PATIENCE, ROOT, free_port

PASSWORD = "correct horse"
CSRF = {"ibm-mq-rest-csrf-token": ""}
TEXT = {"Content-Type": "text/plain"}


@dataclass
class Response:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    def json(self):
        return json.loads(self.body)

    @property
    def refusal(self):
        """The status and the reason code."""
        return self.status, self.json()["error"][0]["reasonCode"]


def basic(user, password=PASSWORD):
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


class Web:
    def __init__(self, qmgr):
        self.qmgr = qmgr
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def serve(self, *flags, **options):
        self.process = self.qmgr.serve("--http", f"127.0.0.1:{self.port}", *flags, **options)
        return self

    def add_user(self, name, *groups, password=PASSWORD):
        flags = [word for group in groups for word in ("--group", group)]
        self.qmgr.home.run(
            "tenace", "user", "add", self.qmgr.name, name, "--password-stdin", *flags, input=password
        )

    def grant(self, user, **rights):
        """Adds a user who may connect. grant("app", Q="PUT,INQ") also gives those rights on the queue Q."""
        self.add_user(user)
        profiles = [f"PROFILE('{queue}') OBJTYPE(QUEUE) AUTHADD({some})" for queue, some in rights.items()]
        records = ["OBJTYPE(QMGR) AUTHADD(CONNECT)", *profiles]
        self.qmgr.mqsc("\n".join(f"SET AUTHREC {record} PRINCIPAL('{user}')" for record in records))

    def job(self, queue, user="admin", **order):
        """Follows it to its end."""
        response = self.request("POST", f"/tenace/v1/queues/{queue}/jobs", order, user=user)
        while response.status == 200 and (report := response.json())["state"] == "running":
            response = self.request("GET", f"/tenace/v1/jobs/{report['id']}", user=user)
        assert response.status == 200, response.text
        return report

    def socket(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=PATIENCE)

    def begin(self, method, path, body=None, headers=None, user="admin"):
        """Sends a request, and returns the connection. A header that is None is left out."""
        headers = {**CSRF, "Authorization": user and basic(user), **(headers or {})}
        if isinstance(body, dict):
            body, headers = json.dumps(body), {"Content-Type": "application/json", **headers}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        body = body.encode() if isinstance(body, str) else body
        connection.request(
            method, path, body, {name: value for name, value in headers.items() if value is not None}
        )
        return connection

    def request(self, *what, **how):
        return finish(self.begin(*what, **how))

    def path(self, queue, version=3, resource="message"):
        qmgr = f"/ibmmq/rest/v{version}/messaging/qmgr/{self.qmgr.name}"
        return f"{qmgr}/queue/{quote(queue, safe='@')}/{resource}"

    def put(self, queue, body="x", version=3, user="admin", headers=None, **descriptor):
        headers = {
            **TEXT,
            **{f"ibm-mq-md-{name}": value for name, value in descriptor.items()},
            **(headers or {}),
        }
        return self.request("POST", self.path(queue, version), body, headers, user)

    def get(self, queue, query="", version=3, method="DELETE", **how):
        return self.request(method, f"{self.path(queue, version)}?{query}", **how)

    def command(self, body, **how):
        response = self.request(
            "POST", f"/ibmmq/rest/v3/admin/action/qmgr/{self.qmgr.name}/mqsc", body, **how
        )
        assert response.status == 200, response.text
        return response.json()


def finish(connection):
    response = connection.getresponse()
    whole = Response(response.status, response.headers, response.read())
    connection.close()
    return whole


@pytest.fixture
def web(home):
    """QM1 with the queue Q, and the administrator admin."""
    site = Web(home.create("QM1", start=False)).serve()
    site.add_user("admin", "mqm")
    site.qmgr.mqsc("DEFINE QLOCAL(Q)")
    return site


def tool(name):
    return (
        shutil.which(name)
        or shutil.which(name, path=ROOT / "build" / "tools")
        or pytest.skip(f"{name} is not installed")
    )


def put_dead_letter(conn, dead_letter_queue, queue, data, persistence=1, reason=2085):
    """As a receiver would, by default for a queue that does not exist."""
    names = queue.ljust(48) + "QM1".ljust(48)
    header = b"DLH " + number(1) + number(reason) + names.encode() + number(546) + number(1208) + b"MQSTR   "
    header += number(7) + b"amqrmppa".ljust(28) + b"2026010112000000"
    conn.put(dead_letter_queue, header + data.encode(), Format=b"MQDEAD  ", Persistence=persistence)


def number(value):
    return value.to_bytes(4, "little")
