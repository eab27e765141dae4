"""A relay between stator and a router, which can hold back a command or lose its reply."""

import socket
import threading
from contextlib import suppress


def _read_message(source):
    head = source.read(4)
    if len(head) < 4:
        raise ConnectionError
    return head + source.read(int.from_bytes(head, "little") - 4)


class Relay:
    def __init__(self, router, database):
        self._router = router
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.location = f"mongodb://127.0.0.1:{self._listener.getsockname()[1]}/{database}"
        self._hold = self._lose = None
        self.holding = threading.Event()
        self.release = threading.Event()
        self.losses_left = 0
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self.release.set()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def hold(self, marker):
        """The next command with these bytes in it waits for `release`."""
        self._hold = marker

    def lose_replies(self, marker, count):
        """So many commands with these bytes in them are carried out, and then the line drops."""
        self._lose, self.losses_left = marker, count

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client):
        router = socket.create_connection(("127.0.0.1", self._router.port))
        doomed = threading.Event()
        threading.Thread(target=self._reply, args=(router, client, doomed), daemon=True).start()
        with client, router, client.makefile("rb") as commands, suppress(OSError):
            while command := _read_message(commands):
                if self._hold and self._hold in command:
                    self._hold = None
                    self.holding.set()
                    self.release.wait()
                if self.losses_left and self._lose in command:
                    self.losses_left -= 1
                    doomed.set()
                router.sendall(command)

    @staticmethod
    def _reply(router, client, doomed):
        with suppress(OSError):
            while (reply := router.recv(65536)) and not doomed.is_set():
                client.sendall(reply)
            client.shutdown(socket.SHUT_RDWR)
