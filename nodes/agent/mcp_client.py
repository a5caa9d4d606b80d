"""One session with an MCP server. It has a thread of its own, since the SDK is asynchronous."""

import asyncio
import tempfile
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, InvalidStateError, wait
from contextlib import asynccontextmanager, suppress
from typing import TextIO

import anyio
import httpx2
from mcp import Client, MCPError, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from orchestrator import Context, Json, NodeError, NotDelivered

from .mcp_sessions import Program, Server

_MOST_PAGES = 100
_SECONDS_TO_CLOSE = 5
# Of JSON-RPC. Not -32600, which the SDK also gives for a reply that it cannot read.
_NOT_CARRIED_OUT = (-32601, -32602)


class Patience:
    """How long one call may take, from connecting to its answer."""

    def __init__(self, ctx: Context, seconds: float) -> None:
        self.ctx, self._seconds, self._deadline = ctx, seconds, time.monotonic() + seconds

    def wait(self, *futures: Future[Json]) -> None:
        """Until one of them is done."""
        while not wait(futures, 0.1, FIRST_COMPLETED).done:
            self.ctx.config  # noqa: B018 (any request notices a timeout or a cancellation)
            if time.monotonic() > self._deadline:
                raise TimeoutError(f"no answer in {self._seconds:g} s")


class Session:
    """It starts to connect when it is made. Its methods raise NotDelivered unless a tool may have acted."""

    def __init__(self, server: Server) -> None:
        self.has_failed = self.has_called = False
        self._client: Future[Client] = Future()
        self._closing: Future[None] = Future()
        self._ended: Future[BaseException | None] = Future()
        self._last_words = ""
        self._errors = tempfile.TemporaryFile("a+", encoding="utf-8", errors="replace")  # noqa: SIM115 (its thread closes it)
        self._thread = threading.Thread(target=self._run, args=(server,), name="mcp", daemon=True)
        self._thread.start()

    def answers(self, patience: Patience) -> bool:
        """Not by a ping, which newer versions of the protocol lack. One that is still connecting needs no proof."""
        try:
            if self._client.done() or self.has_failed:
                self._ask(lambda client: client.list_tools(cache_mode="refresh"), patience, may_act=False)
        except NotDelivered as error:
            self.has_failed = True
            if isinstance(error.__context__, TimeoutError):
                raise
        return not self.has_failed

    def tools(self, patience: Patience) -> Json:
        return self._ask(_tools, patience, may_act=False)

    def call(self, tool: str, arguments: Mapping[str, Json], patience: Patience) -> Json:
        return self._ask(lambda client: _call(client, tool, arguments), patience, may_act=True)

    def end(self) -> None:
        with suppress(InvalidStateError):  # it has been told already
            self._closing.set_result(None)

    def join(self) -> None:
        self._thread.join()

    def _ask(self, request: Callable[[Client], Awaitable[Json]], patience: Patience, *, may_act: bool) -> Json:
        async def send() -> Json:
            return await request(self._client.result())

        answer: Future[Json] = Future()
        was_sent = False
        try:
            patience.wait(self._client, self._ended)
            if not self._ended.done():
                answer = asyncio.run_coroutine_threadsafe(send(), self._loop)
                was_sent = may_act
                self.has_called |= may_act
                patience.wait(answer, self._ended)
            if not answer.done() or answer.cancelled():
                raise self._ended.result() or ConnectionError("the session was closed")
            return answer.result()
        except Exception as error:
            is_refusal = isinstance(error, MCPError) and error.code in _NOT_CARRIED_OUT and self._client.done()
            self.has_failed |= not is_refusal
            why, words = str(error) or repr(error), self._read_last_words()
            message = f"the MCP server failed: {why}. Check its command or url.\n{words}".strip()
            raise (NodeError if was_sent and not is_refusal else NotDelivered)(message) from None
        except BaseException:
            self.has_failed |= was_sent  # the tool may still be at work, and only the server's end surely stops it
            raise

    def _read_last_words(self) -> str:
        with suppress(OSError, ValueError):  # it is closed, and its last words have been kept
            self._errors.seek(0)
            self._last_words = self._errors.read()[-1000:]
        return self._last_words

    def _run(self, server: Server) -> None:
        cause: BaseException | None = None
        with self._errors:
            try:
                asyncio.run(self._live(server))
            except Exception as error:
                cause = error
                while isinstance(cause, BaseExceptionGroup):
                    cause = cause.exceptions[0]
            self._read_last_words()
        self._ended.set_result(cause)

    async def _live(self, server: Server) -> None:
        self._loop, closing = asyncio.get_running_loop(), asyncio.wrap_future(self._closing)
        with anyio.CancelScope() as scope:

            def hurry(_: object) -> None:
                scope.deadline = anyio.current_time() + _SECONDS_TO_CLOSE * self._client.done()

            closing.add_done_callback(hurry)
            async with _connected(server, self._errors) as client:
                self._client.set_result(client)
                await asyncio.wait([closing])


@asynccontextmanager
async def _connected(server: Server, errors: TextIO) -> AsyncIterator[Client]:
    if isinstance(server, Program):
        program, *arguments = server.command
        started = StdioServerParameters(command=program, args=arguments, env=dict(server.env), cwd=server.cwd)
        async with Client(stdio_client(started, errlog=errors)) as client:
            yield client
    else:
        http = httpx2.AsyncClient(headers=dict(server.headers), timeout=None, transport=_Pinned(server.address))
        async with http, Client(streamable_http_client(server.url, http_client=http)) as client:
            yield client


class _Pinned(httpx2.AsyncHTTPTransport):
    def __init__(self, address: str) -> None:
        super().__init__()
        self._address = address

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        url, extensions = request.url.copy_with(host=self._address), {"sni_hostname": request.url.host}
        return await super().handle_async_request(
            httpx2.Request(request.method, url, headers=request.headers, stream=request.stream, extensions=extensions)
        )


async def _tools(client: Client) -> Json:
    tools, cursor = list[Json](), None
    for _ in range(_MOST_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools += [{"name": t.name, "description": t.description or "", "schema": t.input_schema} for t in page.tools]
        if not (cursor := page.next_cursor):
            return tools
    raise NodeError(f"its list of tools has over {_MOST_PAGES} pages")


async def _call(client: Client, tool: str, arguments: Mapping[str, Json]) -> Json:
    result = await client.call_tool(tool, dict(arguments))
    texts = []
    for block in result.content:
        part = getattr(block, "resource", block)
        label = f"[{getattr(part, 'mime_type', None) or block.type}, not shown] {getattr(part, 'uri', '')}".strip()
        texts.append(getattr(part, "text", label))
    return {"text": "\n".join(texts), "data": result.structured_content, "is_error": bool(result.is_error)}
