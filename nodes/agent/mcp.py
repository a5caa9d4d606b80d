"""The `mcp` node type. It is made for each run, which keeps its own sessions."""

import os
from collections.abc import Callable
from typing import Annotated

from orchestrator import Check, Context, Doc, Duration, Json, NodeError, Plugin, as_text, missing_extra, node

from .mcp_sessions import Program, Server, Sessions, Site


def add_mcp(plugin: Plugin) -> None:
    sessions = Sessions()
    plugin.on_cleanup(sessions.close)
    plugin.add_node(_node_type(sessions))


def _check(check: Check) -> None:
    check.volatile()
    if check.has("command") == check.has("url"):
        check.problem("command", "mcp needs either a command or a url", "Give exactly one of the two.")


def _node_type(sessions: Sessions) -> Callable[..., Json]:
    # Cooperative, because a child process for each call under a timeout could keep no session.
    @node("mcp", version="1", check=_check, cooperative=True)
    def mcp(
        ctx: Context,
        command: Annotated[list[str] | None, Doc("The server's program and arguments, to talk over stdio.")] = None,
        url: Annotated[str | None, Doc("The server's address, to talk over HTTP.")] = None,
        tool: Annotated[str | None, Doc("The tool to call. Without it, the value lists the tools.")] = None,
        arguments: Annotated[dict[str, Json] | None, Doc("The tool's arguments.")] = None,
        env: Annotated[dict[str, Json] | None, Doc("Variables for the program, besides a minimal few.")] = None,
        cwd: Annotated[str, Doc("The folder that the program runs in.")] = ".",
        headers: Annotated[dict[str, str] | None, Doc("Headers for each request.")] = None,
        session: Annotated[Json, Doc("A run's calls share a session with a server, unless they differ in this.")] = "",
        request_timeout: Annotated[Duration, Doc("The longest time for connecting and answering.")] = 60,
    ) -> Json:
        """Call a tool of an MCP server. The value is its structured result, or else `{text}`."""
        try:
            from . import mcp_client
        except ImportError:
            raise NodeError(missing_extra("An MCP server", "mcp")) from None
        if bool(command) == bool(url):
            raise NodeError("mcp needs either a command or a url.")
        server = _program(ctx, command, cwd, env or {}) if command else _site(ctx, url or "", headers or {})

        def perform() -> Json:
            patience = mcp_client.Patience(ctx, request_timeout)
            with sessions.using(server, as_text(session), patience) as one:
                return one.tools(patience) if tool is None else one.call(tool, arguments or {}, patience)

        result = ctx.effect(
            "mcp",
            {"server": command or url, "tool": tool, "arguments": arguments},
            perform,
            irreversible=tool is not None,
            summary=f"the call of the MCP tool {tool}" if tool else "",
            assumed={"text": "", "data": None, "is_error": False},
        )
        if tool is None:
            return result
        if result["is_error"]:
            raise NodeError(f"{tool} failed: {result['text']}")
        return {"text": result["text"]} if result["data"] is None else result["data"]

    return mcp


def _program(ctx: Context, command: list[str], cwd: str, env: dict[str, Json]) -> Server:
    program = ctx.permit("shell.exec", command[0])
    if os.path.dirname(program):
        program = os.path.join(ctx.permit("fs.read", "."), program)
    variables = frozenset((name, as_text(value)) for name, value in env.items())
    return Program((program, *command[1:]), ctx.permit("fs.read", cwd), variables)


def _site(ctx: Context, url: str, headers: dict[str, str]) -> Server:
    from urllib.parse import urlsplit

    if not url.lower().startswith(("http://", "https://")):
        raise NodeError("its url must start with http:// or https://.")
    return Site(url, ctx.permit("network.http", urlsplit(url).hostname or ""), frozenset(headers.items()))
