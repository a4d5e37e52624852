"""The image, the compose files, the Kubernetes manifests and the systemd unit."""

import json
import os
import signal
import subprocess

import pytest
from harness import ROOT, Home, lock_holder, wait_until
from release_files import FILES, RELEASE

CONTAINERS = ROOT / "examples/containers"
TOOLS = RELEASE / "tools/bin"
BUILDAH = ["buildah", "--root", RELEASE / "images", "--storage-driver", "vfs"]
PASSWORDS = {"MQ_APP_PASSWORD": "app secret", "MQ_ADMIN_PASSWORD": "admin secret"}


@pytest.fixture
def host(tmp_path):
    """Runs programs, and ends them."""
    home = Home(tmp_path)
    yield home
    home.close()


def new_network(host):
    """The words that run a program in it, and its process."""
    script = "ip link set lo up && echo up && exec sleep infinity"
    holder = host.spawn("unshare", "--net", "sh", "-c", script, stdout=subprocess.PIPE)
    holder.stdout.readline()
    return ["nsenter", f"--target={holder.pid}", "--net"], holder.pid


@pytest.fixture
def from_image(host):
    made = []

    def make(name="tenace"):
        made.append(host.run(*BUILDAH, "from", "--pull-never", name).stdout.strip())
        return made[-1]

    yield make
    host.close()
    host.run(*BUILDAH, "rm", *made)


class Container:
    """The image's own entry point and settings, in a network that has nothing else."""

    def __init__(self, host, name, options):
        self.host = host
        self.enter, self.network = new_network(host)
        self.words = [*self.enter, *BUILDAH, "run", "--isolation", "chroot", *options, name, "--"]
        self.log = host.path / f"{name}.log"

    def start(self, awaited):
        image = json.loads(self.host.run(*BUILDAH, "inspect", "--type", "image", "tenace").stdout)
        with self.log.open("w") as log:
            self.process = self.host.spawn(
                *self.words, *image["Docker"]["config"]["Entrypoint"], stdout=log, stderr=log
            )
        wait_until(lambda: awaited in self.log.read_text() or self.process.poll() is not None, awaited)
        assert self.process.poll() is None, self.log.read_text()

    def run(self, *command, **options):
        return self.host.run(*self.words, *command, **options)

    def probes(self):
        return [self.run(f"chkmq{name}", check=False).returncode for name in ("started", "ready", "healthy")]


def signal_queue_manager(container, volume, ending):
    os.kill(lock_holder(volume / "data/qmgrs/QM1/lock"), ending)
    return container.process.wait()


def folder(path, owner, mode, files=None):
    path.mkdir()
    for name, text in (files or {}).items():
        (path / name).write_text(text)
    os.chown(path, owner, 0)
    path.chmod(mode)
    return path


def secrets(host):
    files = {"mqAppPassword": "app secret\n", "mqAdminPassword": "admin secret\n"}
    return folder(host.path / "secrets", 0, 0o755, files)


def test_the_image_as_a_user_with_any_id(host, from_image):
    volume = folder(host.path / "volume", 0, 0o770)
    config = folder(host.path / "config", 0, 0o755, {"bank.mqsc": "DEFINE QLOCAL(DEV.PAY) DEFPSIST(YES)\n"})
    mounts = [f"{volume}:/mnt/mqm", f"{config}:/etc/mqm:ro", f"{secrets(host)}:/run/secrets:ro"]
    options = ["--user", "1000770000:0", "--env", "MQ_QMGR_NAME=QM1", *(f"--volume={one}" for one in mounts)]
    box = Container(host, from_image(), options)
    client = ["env", "MQSERVER=DEV.APP.SVRCONN/TCP/127.0.0.1(1414)", "MQSAMP_USER_ID=app", "amqsputc"]
    assert box.probes() == [1, 1, 1]

    for sent, ending in enumerate((signal.SIGKILL, signal.SIGTERM), start=1):
        box.start("Started web server")
        assert box.probes() == [0, 0, 0] and "secret" not in box.log.read_text()
        assert "2035" in box.run(*client, "DEV.PAY", input="wrong\n", check=False).stdout
        box.run(*client, "DEV.PAY", input="app secret\ntransfer\n")
        box.run("/opt/mqm/samp/bin/amqsput", "DEV.QUEUE.1", "QM1", input="enquiry\n")
        url = "https://127.0.0.1:9443/ibmmq/rest/v2/admin/qmgr"
        assert (
            "QM1" in host.run(*box.enter, "curl", "-sk", "--noproxy", "*", "-uadmin:admin secret", url).stdout
        )
        status = json.loads(box.run("tenace", "status", "QM1", "--json").stdout)
        counts = {one["name"]: (one["persistent"], one["non_persistent"]) for one in status["queues"]}
        assert (counts["DEV.PAY"], counts["DEV.QUEUE.1"]) == ((sent, 0), (0, 1))
        assert (signal_queue_manager(box, volume, ending) == 0) == (ending == signal.SIGTERM)
    assert (FILES / "tenace-image.tar").exists()


def compose_services(host, name):
    program = next(path for path in RELEASE.glob("tools/**/docker-compose") if path.is_file())
    command = [program, "--file", CONTAINERS / name, "config", "--format", "json"]
    return json.loads(host.run(*command, env=PASSWORDS).stdout)["services"]


def test_the_compose_file_for_one(host):
    assert compose_services(host, "compose.yml")["qm1"]["environment"] == {"MQ_QMGR_NAME": "QM1"}


def test_the_services_of_the_compose_file_form_a_group(host, from_image):
    services, mounted = compose_services(host, "compose-group.yml"), secrets(host)
    for name in ("config", "mq-0", "mq-1", "mq-2"):
        folder(host.path / name, 1001, 0o775)

    def container(service):
        options = [f"--volume={host.path / one['source']}:{one['target']}" for one in service["volumes"]]
        options += [f"--env={name}={value}" for name, value in service.get("environment", {}).items()]
        options += [f"--env=HOSTNAME={service.get('hostname')}", f"--volume={mounted}:/run/secrets"]
        name = from_image()
        host.run(*BUILDAH, "copy", name, host.path / "hosts", "/etc/hosts")
        return Container(host, name, [*options, "--no-hosts"])

    (host.path / "hosts").write_text("".join(f"192.0.2.{n + 1} mq-{n}\n" for n in range(3)))
    keys = services.pop("keys")
    container(keys).run(*keys["entrypoint"])
    switch, _ = new_network(host)
    host.run(*switch, "ip", "link", "add", "switch", "up", "type", "bridge")
    boxes = {name: container(service) for name, service in services.items()}
    for number, box in enumerate(boxes.values(), start=1):
        pair = f"ip link add to{number} master switch up type veth peer name eth0 netns {box.network}"
        host.run(*switch, *pair.split())
        host.run(*box.enter, "sh", "-ec", f"ip address add 192.0.2.{number}/24 dev eth0; ip link set eth0 up")
        box.start("started as a replica")

    def active():
        ready = (name for name, box in boxes.items() if box.run("chkmqready", check=False).returncode == 0)
        return next(ready, None)

    first = wait_until(active, "an active instance")
    wait_until(lambda: "QUORUM(3/3)" in boxes[first].run("dspmq", "-o", "nativeha").stdout, "all in sync")
    boxes[first].run("tenace", "put", "QM1", "DEV.QUEUE.1", "--persistent", "transfer")
    signal_queue_manager(boxes.pop(first), host.path / first, signal.SIGKILL)
    assert (
        "transfer" in boxes[wait_until(active, "another")].run("tenace", "get", "QM1", "DEV.QUEUE.1").stdout
    )


def test_an_api_server_accepts_the_manifests(host):
    enter, _ = new_network(host)
    key, quiet = host.path / "key", {"stderr": subprocess.DEVNULL, "cwd": host.path}
    host.run("openssl", "genrsa", "-out", key)
    (host.path / "tokens").write_text("token,admin,1,system:masters\n")
    host.spawn(*enter, TOOLS / "etcd", **quiet)
    options = f"""--etcd-servers=http://127.0.0.1:2379 --cert-dir=. --token-auth-file=tokens
        --advertise-address=192.0.2.1 --service-cluster-ip-range=10.0.0.0/24 --service-account-issuer=test
        --service-account-key-file={key} --service-account-signing-key-file={key}"""
    host.spawn(*enter, TOOLS / "kube-apiserver", *options.split(), **quiet)

    def kubectl(*words, check=True):
        login = ["--server=https://127.0.0.1:6443", "--insecure-skip-tls-verify", "--token=token"]
        settings = {"HOME": str(host.path), "NO_PROXY": "*"}
        return host.run(*enter, TOOLS / "kubectl", *login, *words, check=check, env=settings)

    wait_until(lambda: kubectl("get", "namespace", "default", check=False).returncode == 0, "the server", 180)
    kubectl("label", "namespace", "default", "pod-security.kubernetes.io/warn=restricted")
    applied = kubectl(
        "apply", "--validate=strict", "--warnings-as-errors", "-f", CONTAINERS / "kubernetes.yml"
    )
    assert applied.stdout.count(" created") == 3


@pytest.mark.timeout(900)
def test_the_unit_under_systemd(host, from_image):
    name = from_image("base")
    root = host.run(*BUILDAH, "mount", name).stdout.strip()
    script = """
        apt-get update -qq; apt-get install -y -qq --no-install-recommends systemd /files/*.deb
        test -z "$(systemd-analyze verify --man=no tenace@QM1.service 2>&1)"
    """
    install = ["run", "--isolation", "chroot", f"--volume={FILES}:/files:ro", name, "sh", "-euc", script]
    host.run(*BUILDAH, *install, timeout=600)
    trial = """
        trap 'systemctl poweroff' EXIT; exec >/outcome 2>&1
        export TENACE_HOME=/var/lib/tenace
        runuser -u tenace -- tenace crtmqm QM1; systemctl start tenace@QM1
        echo 'DEFINE QLOCAL(Q)' | tenace runmqsc QM1; tenace put QM1 Q --persistent transfer
        systemctl kill --signal KILL tenace@QM1
        until [ "$(systemctl show -p NRestarts -p ActiveState --value tenace@QM1 | xargs)" = '1 active' ]; do
          sleep 0.1
        done
        tenace get QM1 Q; systemctl stop tenace@QM1; tenace dspmq
    """
    with open(f"{root}/trial", "w") as file:
        file.write(trial)
    with open(f"{root}/etc/systemd/system/trial.service", "w") as file:
        file.write("[Service]\nExecStart=/bin/sh -e /trial\n")
    boot = [
        "--boot",
        "--private-network",
        "--register=no",
        "--keep-unit",
        "--link-journal=no",
        "--console=pipe",
    ]
    host.run("systemd-nspawn", "--directory", root, *boot, "--", "--unit=trial.service", timeout=200)
    with open(f"{root}/outcome") as file:
        outcome = file.read()
    assert "transfer" in outcome and "STATUS(Ended normally)" in outcome, outcome
