"""A proxy on loopback that keeps its address when the server changes, and can spoil the picks that pass through it."""

import socket
import threading
from contextlib import suppress
from typing import Literal

BAD_GATEWAY = b"HTTP/1.1 502 Bad Gateway\r\nConnection: close\r\nContent-Length: 12\r\n\r\n<h1>502</h1>"


class Relay:
    def __init__(self, upstream: int) -> None:
        self.upstream = upstream
        self.fault: Literal["", "502", "drop the request", "drop the answer"] = ""
        self.picks_pass = threading.Event()
        self.picks_pass.set()
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.link = f"http://127.0.0.1:{self.listener.getsockname()[1]}/"
        threading.Thread(target=self.accept, daemon=True).start()

    def close(self) -> None:
        self.picks_pass.set()
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def accept(self) -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=self.pass_requests, args=self.listener.accept()[:1], daemon=True).start()

    def pass_requests(self, client: socket.socket) -> None:
        with suppress(OSError), client, socket.create_connection(("127.0.0.1", self.upstream)) as server:
            dropping = threading.Event()
            threading.Thread(target=self.pass_answers, args=(server, client, dropping), daemon=True).start()
            while data := client.recv(1 << 16):
                fault = self.fault if b"/choose HTTP" in data and self.picks_pass.wait() else ""
                if fault == "502":
                    client.sendall(BAD_GATEWAY)
                    client.shutdown(socket.SHUT_WR)
                    while client.recv(1 << 16):
                        pass
                if fault in ("502", "drop the request"):
                    break
                if fault == "drop the answer":
                    dropping.set()
                server.sendall(data)
            server.shutdown(socket.SHUT_RDWR)

    def pass_answers(self, server: socket.socket, client: socket.socket, dropping: threading.Event) -> None:
        with suppress(OSError):
            while (data := server.recv(1 << 16)) and not dropping.is_set():
                client.sendall(data)
        with suppress(OSError):
            client.shutdown(socket.SHUT_RDWR)
