"""Inputs that come from a trigger, and so from anyone."""

from collections.abc import Mapping

from ..errors import InvalidProject, NodeError, UsageError
from ..plugins.permissions import Permissions
from ..values import Json
from ..workflow.inputs import Input, bind, check_open


class WrongInputs(UsageError):
    """No later try would go better."""


def check(declared: Mapping[str, Input], given: Mapping[str, Json], permissions: Permissions) -> None:
    try:
        bind(declared, given, permissions.root)
    except InvalidProject as error:
        raise WrongInputs("; ".join(problem.message for problem in error.problems[:10])) from None
    for name, value in given.items():
        try:
            check_open(declared, {name: value}, permissions)
        except NodeError as error:
            raise WrongInputs(f'the input "{name}": {error}') from None
