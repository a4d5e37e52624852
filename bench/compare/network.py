"""Machines made of network namespaces, with a router between them that can drop their packets in silence."""

import subprocess
from contextlib import ExitStack


def can_make_networks() -> bool:
    probe = "unshare --net ip link add name left type veth peer name right"
    return subprocess.run(probe.split(), capture_output=True).returncode == 0


class Network:
    """Programs on the router reach every machine. Nothing here can reach the host's own network."""

    ROUTER = "router"

    def __init__(self, machines: list[str]) -> None:
        self._cleanup = ExitStack()
        self._numbers = {name: number for number, name in enumerate([self.ROUTER, *machines], 1)}
        self._holders = {name: self._new_namespace() for name in self._numbers}
        self._cuts: list[str] = []
        router = self.address(self.ROUTER)
        self._ip(self.ROUTER, f"address add {router} dev lo")
        forward = "echo 1 >/proc/sys/net/ipv4/ip_forward"
        subprocess.run([*self.enter(self.ROUTER), "sh", "-c", forward], check=True)
        for name in machines:
            wire, address = f"wire{self._numbers[name]}", self.address(name)
            self._ip(
                self.ROUTER,
                f"link add name {wire} up type veth peer name wire netns {self._holders[name]}",
                f"address add {router} peer {address} dev {wire}",
            )
            self._ip(
                name,
                "link set wire up",
                f"address add {address} peer {router} dev wire",
                f"route add default via {router}",
            )

    def _new_namespace(self) -> int:
        """It lasts until its holder's input is closed."""
        command = ["unshare", "--net", "sh", "-c", "ip link set lo up && echo && exec cat"]
        holder = self._cleanup.enter_context(
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        )
        assert holder.stdout and holder.stdout.readline(), "cannot make a network namespace"
        return holder.pid

    def _ip(self, machine: str, *commands: str) -> None:
        subprocess.run(
            [*self.enter(machine), "ip", "-batch", "-"], input="\n".join(commands), text=True, check=True
        )

    def address(self, machine: str) -> str:
        return f"192.0.2.{self._numbers[machine]}"

    def enter(self, machine: str) -> list[str]:
        """What goes before a command, to run it there."""
        return ["nsenter", f"--target={self._holders[machine]}", "--net"]

    def cut(self, *directions: tuple[str, str]) -> None:
        """Drops what goes from the first machine of each pair to the second."""
        rules = [
            f"from {self.address(source)} to {self.address(target)} blackhole"
            for source, target in directions
        ]
        self._ip(self.ROUTER, *(f"rule add {rule}" for rule in rules))
        self._cuts += rules

    def isolate(self, machine: str, among: list[str]) -> None:
        others = [other for other in among if other != machine]
        self.cut(*((machine, other) for other in others), *((other, machine) for other in others))

    def heal(self) -> None:
        self._ip(self.ROUTER, *(f"rule delete {rule}" for rule in self._cuts))
        self._cuts.clear()

    def close(self) -> None:
        self._cleanup.close()
