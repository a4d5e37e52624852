"""Message-driven beans in Payara, through IBM's resource adapter. Only scripts/test-bean runs this."""

import subprocess
import zipfile
from contextlib import closing
from xml.etree import ElementTree

import pytest
from harness import PATIENCE, ROOT, wait_until
from test_java import CLIENTS, QUICK_JVM, class_path
from test_safe_defaults import network  # noqa: F401 (a fixture)

import mqi

BEAN = CLIENTS / "bean"
OPENED = ("java.io", "java.lang", "java.lang.invoke", "java.net", "java.nio", "java.util", "sun.net.www")
OPENED += ("sun.net.www.protocol.jar", "sun.net.www.protocol.jrt", "sun.nio.ch", "sun.security.provider")
OPENED += ("sun.security.util",)
TRANSFERS = 300


def write_domain(folder):
    """Payara's own settings, less all that listens or calls out."""
    with zipfile.ZipFile(next(BEAN.glob("lib/payara-*.jar"))) as jar:
        domain = ElementTree.fromstring(jar.read("config/domain.xml"))
    ElementTree.SubElement(domain, "phone-home-runtime-configuration", enabled="false")
    for name in (
        "network-listener",
        "iiop-listener",
        "jmx-connector",
        "hazelcast-config-specific-configuration",
    ):
        for element in domain.iter(name):
            element.set("enabled", "false")
    ElementTree.ElementTree(domain).write(folder / "domain.xml")


def write_beans(path):
    with zipfile.ZipFile(path, "w") as jar:
        jar.write(ROOT / "tests/java/bean/glassfish-ejb-jar.xml", "META-INF/glassfish-ejb-jar.xml")
        for name in ("Bookkeeper.class", "Subscriber.class"):
            jar.write(BEAN / "classes" / name, name)


def properties(**values):
    escaped = {name: value.replace(":", r"\:").replace("=", r"\=") for name, value in values.items()}
    return "--property=" + ":".join(map("=".join, escaped.items()))


class Payara:
    def __init__(self, home, port, database_url):
        self.home, self.address, self.database_url = home, f"127.0.0.1({port})", database_url
        self.errors = home.path / "payara.log"
        write_domain(home.path)
        write_beans(home.path / "beans.jar")

    def start(self):
        flags = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENED]
        flags += [f"-Dqueues.address={self.address}", f"-Djava.io.tmpdir={self.home.path}"]
        with open(self.errors, "a") as errors:
            self.java = self.home.spawn(
                *("java", *QUICK_JVM, *flags, *class_path("bean"), "ApplicationServer"),
                **{"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors},
                cwd=self.home.path,
                text=True,
            )
        self.asadmin("create-resource-adapter-config", properties(reconnectionRetryInterval="2000"), "mq")
        self.asadmin("deploy", "--name=mq", next(BEAN.glob("lib/wmq.jmsra-*.rar")))
        self.asadmin(
            *("create-connector-connection-pool", "--raname=mq", "--transactionsupport=XATransaction"),
            "--connectiondefinition=javax.jms.ConnectionFactory",
            properties(connectionNameList=self.address, channel="APP", queueManager="QM1"),
            "queues",
        )
        self.asadmin("create-connector-resource", "--poolname=queues", "jms/queues")
        self.asadmin(
            *("create-jdbc-connection-pool", "--restype=javax.sql.XADataSource"),
            *("--datasourceclassname=org.postgresql.xa.PGXADataSource", properties(url=self.database_url)),
            "tables",
        )
        self.asadmin("create-jdbc-resource", "--connectionpoolid=tables", "jdbc/tables")
        self.asadmin("deploy", self.home.path / "beans.jar")

    def asadmin(self, *words):
        print(*words, sep="\t", file=self.java.stdin, flush=True)
        answer = next(line for line in self.java.stdout if line.startswith("? "))
        assert answer.startswith("? SUCCESS"), answer

    def kill(self):
        self.java.kill()
        self.java.wait()

    def close(self):
        self.kill()
        print(f"--- Payara\n{self.errors.read_text()[-8000:]}")  # Shown only if the test failed.


def send(numbers):
    """Even transfers go to the queue, and odd ones to the topic."""
    with (
        mqi.connect("QM1") as conn,
        conn.open("INCOMING") as queue,
        conn.open("TRANSFERS", mqi.MQOO_OUTPUT) as topic,
    ):
        for number in numbers:
            (queue, topic)[number % 2].put(
                str(number), Format=mqi.MQFMT_STRING, Persistence=1, syncpoint=True
            )
        conn.commit()


def numbers_on(queue):
    with mqi.connect("QM1") as conn:
        return sorted(int(message.text) for message in conn.browse(queue, mqi.MQGMO_NO_PROPERTIES))


@pytest.mark.timeout(900)
def test_beans_book_each_transfer_once_in_the_containers_transactions(network, qmgr, database):  # noqa: F811
    def expect(count):
        def is_booked():
            return len(numbers_on("OUTGOING")) >= count and database.numbers(
                "SELECT count(*) FROM booked"
            ) >= [count]

        wait_until(is_booked, f"{count} receipts", timeout=3 * PATIENCE)
        assert (
            numbers_on("OUTGOING")
            == database.numbers("SELECT id FROM booked ORDER BY id")
            == list(range(count))
        )

    database.numbers("CREATE TABLE booked (id int)")
    qmgr.mqsc(
        "DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)\nDEFINE QLOCAL(OUTGOING)\nDEFINE QLOCAL(POISON)\n"
        "DEFINE QLOCAL(INCOMING) BOTHRESH(20) BOQNAME(POISON)\n"
        "DEFINE TOPIC(T) TOPICSTR('bank/transfers')\nDEFINE QALIAS(TRANSFERS) TARGET(T) TARGTYPE(TOPIC)"
    )
    with closing(Payara(qmgr.home, qmgr.listen(), f"jdbc:{database.url}")) as payara:
        payara.start()
        send([-2, *range(TRANSFERS)])
        expect(TRANSFERS)
        wait_until(lambda: numbers_on("POISON") == [-2], "the poison message")

        qmgr.restart(kill=True)  # The adapter connects again by itself.
        send(range(TRANSFERS, 2 * TRANSFERS))
        expect(2 * TRANSFERS)

        payara.asadmin("undeploy", "beans")
        assert qmgr.attribute("QSTATUS(INCOMING)", "IPPROCS") == "0"
    assert qmgr.depth("INCOMING") == 0
    assert not list(qmgr.home.path.glob("FFDC/*")), "the client recorded an internal failure"
