import ast
import subprocess
import sys
from pathlib import Path

import pytest

import orchestrator


def test_the_public_names_are_these():
    assert set(orchestrator.__all__) == {
        *("Project", "RunResult", "Plan", "Question", "Observer", "answer"),
        *("node", "Context", "Check", "FileText", "Rejected", "Skipped", "Call", "Doc", "Plugin", "Workspace"),
        *("Json", "Duration", "as_text", "parse_json", "schema_checker", "estimate_tokens", "missing_extra", "suggest"),
        *("html_text", "check_office_file"),
        *("find_skills",),
        *("Skill",),
        *("preview",),
        *("expression",),
        *("OrchestratorError", "UsageError", "InvalidProject", "StoreError", "Interrupted"),
        *("NodeError", "ModelError", "PermissionDenied", "NotDelivered", "PluginError"),
    }


def test_each_public_name_exists_for_python_and_for_type_checkers():
    tree = ast.parse(Path(orchestrator.__file__).read_text("utf-8"))
    exported = {node.asname for node in ast.walk(tree) if isinstance(node, ast.alias) and node.asname}
    assert exported == {name for name in orchestrator.__all__ if getattr(orchestrator, name) is not None}
    with pytest.raises(AttributeError):
        orchestrator.Scheduler  # noqa: B018


def test_importing_the_package_imports_no_library():
    code = "import sys, orchestrator; print({'pydantic', 'jinja2', 'yaml', 'httpx', 'networkx'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
