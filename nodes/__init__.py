"""The built-in node types. Like any plugin, they use only the public API of `orchestrator`.

All that is imported here is loaded at every start, so these modules import what is heavy inside their functions.
"""

from orchestrator import Plugin

from .agent.agent import agent
from .agent.mcp import add_mcp
from .agent.tools import agent_question, edit_file, list_files, search_files
from .cache.unseen import unseen
from .cache.value import cache_value
from .input.feed import feed
from .input.files import files, read_file
from .input.table import table
from .output.notify import notify
from .output.sql import sql
from .output.write_file import write_file
from .output.write_table import write_table
from .processing.approval import approval
from .processing.condense import condense
from .processing.http import http
from .processing.llm import llm
from .processing.prompt_optimizer import prompt_optimizer
from .processing.python import python
from .processing.search import search
from .processing.shell import shell
from .processing.skill import setup as add_skills
from .processing.split import split
from .processing.template import template
from .processing.workflow import workflow

__all__ = [
    "agent",
    "agent_question",
    "approval",
    "cache_value",
    "condense",
    "edit_file",
    "feed",
    "files",
    "http",
    "list_files",
    "llm",
    "notify",
    "prompt_optimizer",
    "python",
    "read_file",
    "search",
    "search_files",
    "setup",
    "shell",
    "split",
    "sql",
    "table",
    "template",
    "unseen",
    "workflow",
    "write_file",
    "write_table",
]


def setup(plugin: Plugin) -> None:
    add_mcp(plugin)
    add_skills(plugin)
