"""Run YAML workflows of models and code, and rerun them from any node. Names are imported at their first use."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .documents import check_office_file as check_office_file
    from .documents import html_text as html_text
    from .errors import InvalidProject as InvalidProject
    from .errors import ModelError as ModelError
    from .errors import NodeError as NodeError
    from .errors import NotDelivered as NotDelivered
    from .errors import OrchestratorError as OrchestratorError
    from .errors import PermissionDenied as PermissionDenied
    from .errors import PluginError as PluginError
    from .errors import StoreError as StoreError
    from .errors import UsageError as UsageError
    from .errors import missing_extra as missing_extra
    from .errors import suggest as suggest
    from .journal.history import Question as Question
    from .models.chat import estimate_tokens as estimate_tokens
    from .observer import Observer as Observer
    from .plugins.check import Check as Check
    from .plugins.context import Context as Context
    from .plugins.context import Rejected as Rejected
    from .plugins.context import Skipped as Skipped
    from .plugins.node_type import Doc as Doc
    from .plugins.node_type import node as node
    from .plugins.plugin import Plugin as Plugin
    from .plugins.shapes import Call as Call
    from .plugins.shapes import FileText as FileText
    from .plugins.shapes import Skill as Skill
    from .plugins.workspace import Workspace as Workspace
    from .project import Project as Project
    from .project import answer as answer
    from .prompts.skill_folders import find_skills as find_skills
    from .results import Interrupted as Interrupted
    from .results import Plan as Plan
    from .results import RunResult as RunResult
    from .validation import Duration as Duration
    from .validation import schema_checker as schema_checker
    from .values import Json as Json
    from .values import as_text as as_text
    from .values import parse_json as parse_json
    from .values import preview as preview
    from .workflow.expressions import expression as expression

__version__ = "0.1.0"

_HOMES = {
    ".workflow.expressions": ("expression",),
    ".prompts.skill_folders": ("find_skills",),
    ".documents": ("html_text", "check_office_file"),
    ".errors": (
        "InvalidProject",
        "ModelError",
        "NodeError",
        "NotDelivered",
        "PluginError",
        "missing_extra",
        "suggest",
        "OrchestratorError",
        "PermissionDenied",
        "StoreError",
        "UsageError",
    ),
    ".journal.history": ("Question",),
    ".models.chat": ("estimate_tokens",),
    ".plugins.shapes": ("Call", "FileText", "Skill"),
    ".plugins.plugin": ("Plugin",),
    ".observer": ("Observer",),
    ".plugins.check": ("Check",),
    ".plugins.workspace": ("Workspace",),
    ".plugins.context": ("Context", "Rejected", "Skipped"),
    ".plugins.node_type": ("Doc", "node"),
    ".project": ("Project", "answer"),
    ".results": ("Interrupted", "Plan", "RunResult"),
    ".validation": ("Duration", "schema_checker"),
    ".values": ("preview", "Json", "as_text", "parse_json"),
}
__all__ = sorted(name for names in _HOMES.values() for name in names)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(module, __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
