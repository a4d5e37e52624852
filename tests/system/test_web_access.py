"""Who gets in by HTTP, over what, and how much they may send."""

import re
import socket
from collections import defaultdict

import pytest
from certificates import Authority
from harness import free_port, wait_until

from web import PASSWORD, Web, basic, finish

LOGIN = "/ibmmq/rest/v3/login"


def test_every_described_route_needs_a_login_and_every_change_the_csrf_header(web):
    for path, item in web.request("GET", "/openapi.json").json()["paths"].items():
        address = path.format_map(defaultdict(lambda: "N", version="v3", qmgr="QM1", queue="Q", token="1"))
        for method, operation in item.items():
            if method == "parameters" or operation.get("security") == []:
                continue
            assert web.request(method.upper(), address, user=None).status == 401, address
            if method != "get":
                assert (
                    web.request(method.upper(), address, headers={"ibm-mq-rest-csrf-token": None}).status
                    == 403
                ), address
    for header in (basic("admin", "wrong"), basic("nobody"), "Basic !", "Bearer x"):
        assert web.get("Q", headers={"Authorization": header}).status == 401
    assert PASSWORD not in web.qmgr.log()


def log_in(web, user):
    response = web.request(
        "POST", LOGIN, {"username": user, "password": PASSWORD}, {"ibm-mq-rest-csrf-token": None}, user=None
    )
    assert response.status == 204 and "HttpOnly; SameSite=Strict" in response.headers["Set-Cookie"]
    return {"headers": {"Cookie": response.headers["Set-Cookie"].split(";")[0]}, "user": None}


def test_a_login_ends_with_a_logout_or_with_its_user(web):
    cookie = log_in(web, "admin")
    assert web.request("GET", LOGIN, **cookie).json()["user"] == [
        {"name": "admin", "role": ["MQWebAdmin", "MQWebUser"]}
    ]
    assert web.request("DELETE", LOGIN, **cookie).status == 204
    assert web.request("GET", LOGIN, **cookie).status == 401
    cookie = log_in(web, "admin")
    web.qmgr.home.run("tenace", "user", "remove", "QM1", "admin")
    assert web.request("GET", LOGIN, **cookie).status == web.request("GET", LOGIN).status == 401


def test_authority_records_count(web):
    web.add_user("app")
    assert web.put("Q", user="app").refusal == (403, 2035)
    web.qmgr.mqsc(
        "DEFINE QLOCAL(SECRET)\nSET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(CONNECT)\n"
        "SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD(PUT,INQ)"
    )
    assert web.put("Q", user="app").status == 201
    assert web.put("SECRET", user="app").refusal == web.get("Q", user="app").refusal == (403, 2035)
    for path in ("/metrics", "/tenace/v1/audit", "/tenace/v1/explain/SECRET", "/tenace/v1/queues/Q/messages"):
        assert web.request("GET", path, user="app").refusal == (403, 2035), path
    assert [
        queue["name"] for queue in web.request("GET", "/tenace/v1/queues?system", user="app").json()["queues"]
    ] == ["Q"]
    assert web.request("GET", "/tenace/v1/channels", user="app").json() == {
        "hidden": True,
        "matching": 0,
        "channels": [],
    }
    reply = web.command(
        {"type": "runCommand", "parameters": {"command": "DELETE QLOCAL(SECRET)"}}, user="app"
    )
    assert reply["commandResponse"][0]["reasonCode"] == 2035
    assert web.request("GET", "/tenace/v1/queues/Q/messages").json()["messages"][0]["put_by"] == "app"


def test_an_address_that_cannot_be_used_stops_the_start(home):
    home.create("QM1", start=False)

    def refusal(*flags):
        result = home.run("tenace", "serve", "QM1", *flags, check=False)
        assert result.returncode != 0
        return result.stderr

    for address in ("0.0.0.0:9443", "[::]:9443"):
        assert "--http-behind-proxy" in refusal("--http", address)
    assert "ADDRESS:PORT" in refusal("--http", "9443")
    assert "missing.pem" in refusal(
        "--http", f"127.0.0.1:{free_port()}", "--http-keys", home.path / "missing.pem"
    )
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--http" in refusal("--http", f"127.0.0.1:{taken.getsockname()[1]}")


def test_with_keys_it_speaks_https_only(home):
    keys = Authority(home.path, "ca").issue("web")
    web = Web(home.create("QM1", start=False)).serve("--http-keys", keys)
    web.add_user("admin", "mqm")
    body = f'{{"username": "admin", "password": "{PASSWORD}"}}'
    login = home.run(
        "curl", "-sSik", "--noproxy", "*", "--json", body, web.url.replace("http", "https") + LOGIN
    ).stdout
    assert login.startswith("HTTP/1.1 204") and "; Secure" in login
    assert web.request("GET", LOGIN).status == 400


def statuses(web, data):
    """Of all responses until the server closes."""
    with web.socket() as peer:
        peer.sendall(data.encode())
        return [int(status) for status in re.findall(rb"HTTP/1.1 (\d+)", peer.makefile("rb").read())]


def test_framing_and_limits(web):
    put = f"POST {web.path('Q')} HTTP/1.1\r\nContent-Type: text/plain\r\nibm-mq-rest-csrf-token:\r\n"
    admitted = f"{put}Authorization: {basic('admin')}\r\n"
    last = "GET /healthz HTTP/1.0\r\n\r\n"
    chunked = admitted + "Transfer-Encoding: chunked\r\n\r\n"
    assert statuses(web, f"{chunked}2\r\nab\r\n1\r\nc\r\n0\r\nibm-mq-md-priority: 99\r\n\r\n{last}") == [
        201,
        200,
    ]
    assert statuses(web, f"{admitted}Expect: 100-continue\r\nContent-Length: 1\r\n\r\nd{last}") == [
        100,
        201,
        200,
    ]
    assert statuses(web, "HEAD / HTTP/1.1\r\n\r\n" * 100 + last) == [200] * 101
    for request, status in [
        ("nonsense\r\n\r\n", 400),
        ("GET /%zz HTTP/1.1\r\n\r\n", 400),
        (admitted + "Transfer-Encoding: gzip\r\n\r\n" + last, 400),
        (admitted + "Transfer-Encoding: chunked\r\nContent-Length: 1\r\n\r\n" + last, 400),
        ("GET /" + "a" * 40_000, 431),
        ("GET / HTTP/1.1\r\n" + "a: b\r\n" * 101 + "\r\n", 431),
        (chunked + "1;" + "a" * 40_000, 431),
        # None of these bodies is waited for, and none passes for the next request.
        (admitted + "Content-Length: 104857601\r\n\r\n", 413),
        (f"POST {LOGIN} HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nffff\r\n" + "a" * 5000, 413),
        (put + "Content-Length: 1000\r\n\r\n" + last, 401),
    ]:
        assert statuses(web, request) == [status], request[-80:]
    assert [web.get("Q").text for _ in range(3)] == ["abc", "d", ""]


@pytest.mark.parametrize("chunks", ["0\r\n\r\n", "2\r\nab\r\n0\r\na: b\r\n\r\n"])
def test_chunks_may_come_a_byte_at_a_time(web, chunks):
    with web.socket() as peer:
        peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        peer.sendall(f"POST {LOGIN} HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n".encode())
        for byte in chunks:
            assert web.request("GET", "/healthz").status == 200  # By now the byte before has been read.
            peer.sendall(byte.encode())
        assert peer.recv(100).startswith(b"HTTP/1.1 4")


def test_idle_connections_and_waiting_gets_cannot_shut_others_out(web):
    most_waits, most_connections = 384, 512
    assert web.get("Q").status == 204
    waiting = []

    def let_wait(count):
        waiting.extend(web.begin("DELETE", web.path("Q") + "?wait=600000") for _ in range(count))
        wait_until(lambda: web.qmgr.attribute("QLOCAL(Q)", "IPPROCS") == str(len(waiting)), "the gets")

    let_wait(1)  # Requests on different sockets have no order, so the first goes alone.
    let_wait(most_waits - 1)
    assert web.get("Q", "wait=1000").status == 503
    idle = [web.socket() for _ in range(most_connections - most_waits + 20)]
    assert web.put("Q", "through").status == 201
    assert finish(waiting[0]).text == "through"
    for connection in waiting + idle:
        connection.close()
