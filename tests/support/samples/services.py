"""A tiny key-value server in a repository, and judges and agents that talk to it."""

import secrets
import socket
import sys
from contextlib import suppress
from pathlib import Path

PYTHON = str(Path(sys.executable).resolve())

SERVER = """\
import os, socket, sys
from pathlib import Path

data = Path("data.txt")
print("listening", os.environ.get("TOKEN", ""), flush=True)
with socket.create_server(("127.0.0.1", int(sys.argv[1]))) as server:
    while True:
        with server.accept()[0] as client:
            request = client.recv(100).decode()
            if request.startswith("exit"):
                print("giving up", flush=True)
                os._exit(int(request[4:]))
            if request:
                with data.open("a") as file:
                    file.write(request)
                client.sendall((Path("greeting.txt").read_text() + data.read_text()).encode())
"""
ASK = """\
import socket

def ask(request):
    with socket.create_connection(("localhost", {port})) as server:
        server.sendall(request.encode())
        return server.recv(100).decode()
"""
CHECK = """
assert (answer := ask("j")) == "hello j", answer
exec(open("calc.py").read())
assert add(2, 3) == 5
"""
JUDGE = {"id": "check", "label": "Check", "command": "python -S check.py"}


def free_port():
    """Below the ports that the system hands out, which any other test could be given next."""
    while True:
        port = 10000 + secrets.randbelow(20000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


class Store:
    """The server answers with its greeting and all that it has been told since it was fresh."""

    def __init__(self, project):
        self.project, self.port = project, free_port()
        self.ask = ASK.format(port=self.port)
        self.mark = str(project.outside / "service")
        """Among the arguments of the server's process, and of no other test's."""
        self.command = f"{PYTHON} -S server.py {self.port} {self.mark}"
        project.write({"server.py": SERVER, "greeting.txt": "hello ", "check.py": self.ask + CHECK})

    def pack(self, judge=JUDGE, *, keys=None, **changes):
        service = {"id": "store", "command": self.command, "port": self.port, **changes}
        return self.project.pack(judge, services=[service], **keys or {})

    def trial(self, script, **settings):
        return self.project.trial(self.ask + script, **settings)
