"""What a node can learn of node types, functions, workflows and models, so as to offer or use them."""

import inspect
from typing import TYPE_CHECKING

from ...values import Json

if TYPE_CHECKING:
    from ..caller import Caller

__all__ = ["context_window", "describe", "describe_function", "describe_workflow", "tool_calling"]


def describe(caller: "Caller", node_type: str, params: dict[str, Json]) -> Json:
    catalog = caller.job.run.catalog
    caller.uses.update(catalog.uses.of_type(catalog.registry.require(node_type)))
    return catalog.describe(node_type, params)


def describe_function(caller: "Caller", reference: str) -> Json:
    catalog = caller.job.run.catalog
    caller.uses.update(catalog.uses.of_function(reference))
    described = catalog.describe_function(reference)
    return {**described, "takes_context": "ctx" in inspect.signature(catalog.code.function(reference)).parameters}


def describe_workflow(caller: "Caller", name: str) -> Json:
    caller.uses[f"workflow {name}"] = caller.job.run.catalog.uses.fingerprint(f"workflow {name}") or ""
    return caller.job.run.catalog.describe_workflow(name)


def context_window(caller: "Caller", model: str) -> int | None:
    caller.uses[f"window {model}"] = caller.job.run.catalog.uses.fingerprint(f"window {model}") or ""
    return caller.job.run.catalog.models.context_window(model)


def tool_calling(caller: "Caller", model: str) -> str:
    caller.uses[f"model {model}"] = caller.job.run.catalog.uses.fingerprint(f"model {model}") or ""
    return caller.job.run.catalog.models.tool_calling(model)
