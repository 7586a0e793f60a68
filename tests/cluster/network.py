"""Hosts in network namespaces, on a bridge that nothing else can reach. It needs root."""

import ctypes
import os
import subprocess
from collections.abc import Iterable

CLONE_NEWNET = 0x40000000


def ip(arguments: str) -> None:
    subprocess.run(["ip", *arguments.split()], check=True)


class Host:
    def __init__(self, number: int) -> None:
        self.namespace = f"troupe-{os.getpid()}-{number}"
        self.address = f"10.77.0.{number}"
        self.launcher = ["ip", "netns", "exec", self.namespace]

    def nft(self, rules: str) -> None:
        subprocess.run([*self.launcher, "nft", "-f", "-"], input=rules, text=True, check=True)

    def cut_off(self, others: Iterable["Host"]) -> None:
        """Packets between it and them vanish."""
        addresses = ", ".join(other.address for other in others)
        self.drop(f"ip saddr {{ {addresses} }}", f"ip daddr {{ {addresses} }}")

    def cut_off_port(self, port: int) -> None:
        self.drop(f"tcp dport {port}", f"tcp sport {port}")

    def drop(self, arriving: str, leaving: str) -> None:
        self.nft(f"""table ip partition {{
            chain arriving {{ type filter hook prerouting priority 0; {arriving} drop; }}
            chain leaving {{ type filter hook postrouting priority 0; {leaving} drop; }}
        }}""")

    def reconnect(self) -> None:
        self.nft("flush ruleset")


class Network:
    """Moves this process to a new namespace that has only the bridge. Make it before any thread or child."""

    def __init__(self) -> None:
        if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNET) != 0:
            raise SystemExit(f"cannot make a network namespace: {os.strerror(ctypes.get_errno())}; run it as root")
        self.hosts: list[Host] = []
        ip("link set lo up")
        ip("link add hub up type bridge")
        ip("address add 10.77.0.254/24 dev hub")

    def __enter__(self) -> "Network":
        return self

    def __exit__(self, *_: object) -> None:
        for host in self.hosts:
            ip(f"netns delete {host.namespace}")

    def add_host(self) -> Host:
        number = len(self.hosts) + 1
        host = Host(number)
        ip(f"netns add {host.namespace}")
        self.hosts.append(host)
        ip(f"link add to{number} up master hub type veth peer name eth0 netns {host.namespace}")
        ip(f"-n {host.namespace} address add {host.address}/24 dev eth0")
        ip(f"-n {host.namespace} link set eth0 up")
        ip(f"-n {host.namespace} link set lo up")
        return host
