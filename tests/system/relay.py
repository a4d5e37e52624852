"""A loopback TCP relay that records what passes, and can freeze or cut its connections."""

import contextlib
import math
import socket
import struct
import subprocess
import threading

CAPTURED_SERVER_PORT = 1414
PACKET_BYTES = 60000


class Relay:
    def __init__(self, target_port):
        self.target_port = target_port
        self.records = []  # (connection number, whether from the client, bytes)
        self.flowing = threading.Event()  # Clear it, and nothing gets through, not even a close.
        self.flowing.set()
        self.bytes_until_cut = math.inf  # Counts down what goes to the clients.
        self._sockets = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._sockets.append(self._listener)
        self.cut()
        self.flowing.set()

    def cut(self):
        while self._sockets:
            with self._sockets.pop() as end, contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        for number in range(20000):
            try:
                client, _ = self._listener.accept()
            except OSError:
                return
            try:
                server = socket.create_connection(("127.0.0.1", self.target_port))
            except OSError:
                client.close()
                continue
            self._sockets += [client, server]
            for route in ((client, server, number, True), (server, client, number, False)):
                route[1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=self._pump, args=route, daemon=True).start()

    def _pump(self, source, destination, number, from_client):
        with contextlib.suppress(OSError):
            while data := source.recv(PACKET_BYTES):
                self.flowing.wait()
                self.records.append((number, from_client, data))
                destination.sendall(data)
                self.bytes_until_cut -= 0 if from_client else len(data)
                if self.bytes_until_cut < 0:
                    return self.cut()
        self.flowing.wait()
        with contextlib.suppress(OSError):
            destination.shutdown(socket.SHUT_WR)

    def segments(self):
        """The records, cut and joined so that each is one MQ segment."""
        unread = {}
        for number, from_client, data in list(self.records):
            data = unread.get((number, from_client), b"") + data
            while len(data) >= 8 and len(data) >= (length := int.from_bytes(data[4:8], "big")):
                yield number, from_client, data[:length]
                data = data[length:]
            unread[number, from_client] = data

    def capture(self):
        """A pcap file of raw IPv4 packets, one for each segment. Making it needs no privilege."""
        raw_ip = 101
        parts = [struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, raw_ip)]
        sent = {}
        loopback = socket.inet_aton("127.0.0.1")
        for index, (number, from_client, data) in enumerate(self.segments()):
            ports = (40000 + number, CAPTURED_SERVER_PORT)[:: 1 if from_client else -1]
            sequence, acknowledged = sent.get(ports, 1), sent.get(ports[::-1], 1)
            sent[ports] = sequence + len(data)
            tcp = struct.pack(">HHIIBBHHH", *ports, sequence, acknowledged, 5 << 4, 0x18, 65535, 0, 0)
            ip = struct.pack(">BBHIBBH4s4s", 0x45, 0, 40 + len(data), 0, 64, 6, 0, loopback, loopback)
            parts += [struct.pack("<IIII", 0, index, 40 + len(data), 40 + len(data)), ip, tcp, data]
        return b"".join(parts)

    def dissect(self, *fields):
        """What tshark makes of each segment: a dict of the values of these fields."""
        options = [word for field in fields for word in ("-e", field)]
        output = subprocess.run(
            ["tshark", "-n", "-r", "-", "-T", "fields", *options],
            input=self.capture(),
            capture_output=True,
            check=True,
        ).stdout.decode()
        return [
            dict(zip(fields, map(str.strip, line.split("\t")), strict=True)) for line in output.splitlines()
        ]
