"""Listening on a port, with the triggers' service beside it."""

import errno
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import uvicorn

from ..errors import UsageError
from ..launcher import user
from ..project import How, Project
from .app import application
from .site import Site
from .tokens import Tokens


@dataclass(frozen=True)
class Serving:
    url: str
    token: str  # an admin's, until the server stops
    thread: threading.Thread


@contextmanager
def serving(project: Project, host: str, port: int, report: Callable[[str], None], how: How) -> Iterator[Serving]:
    """Port 0 takes any free one."""
    with _listen(host, port) as listener:
        # asyncio does this only for sockets of its own. Without it each body waits 40 ms for its headers' ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, tokens = listener.getsockname()[1], Tokens(project.root)
        shown = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        service = project.service(f"http://{shown}:{port}", report, **how)
        config = uvicorn.Config(
            application(Site(project, service, tokens, how, host, port)),
            log_level="warning",  # an access log would hold the sign-in links
            lifespan="off",
            ws="none",
            server_header=False,
            timeout_graceful_shutdown=1,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), name="web", daemon=True)
        with service:
            thread.start()
            try:
                yield Serving(service.url or "", tokens.lend(user()), thread)
            finally:
                server.should_exit = server.force_exit = True
                thread.join()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            mend = f"Stop the program that has it, or take another: orchestrator serve --port {port % 65535 + 1}"
            raise UsageError(f"port {port} is in use, perhaps by another orchestrator serve. {mend}") from None
        mend = "Give --host an address of this machine, and --port a number from 1024."
        raise UsageError(f"cannot listen on {host}:{port}: {error.strerror}. {mend}") from None
