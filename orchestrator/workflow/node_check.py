"""Checking one node's parameters, by its type's signature and by the type's own `check` function."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from ..document import Location
from ..errors import InvalidProject, NodeError, Problem, UsageError, message_and_hint, nearest, suggest
from ..plugins.node_type import NodeType
from ..validation import mend, schema_checker
from ..values import Json
from .expressions import Compiler, has_expression
from .overrides import patched
from .schema import NodeSpec

if TYPE_CHECKING:
    from .reader import Reader


class NodeCheck:
    """The `Check` of the plugin API. It sees the parameters as a rerun's overrides leave them."""

    def __init__(self, reader: "Reader", spec: NodeSpec, node_type: NodeType, at: Location) -> None:
        self._reader, self._catalog, self._spec, self._type, self._at = reader, reader.catalog, spec, node_type, at
        self._params = spec.params or {}
        self._literals: dict[str, Json] = {}
        self.code = list(self._catalog.uses.of_type(node_type))
        self.sub_workflow: str | None = None
        for override in self._catalog.overrides_for(reader.file, spec.id):
            with suppress(NodeError):  # it sets a key of what an expression will give
                self._params = patched(self._params, [override])

    def run(self) -> None:
        parameters = self._type.parameters
        for name, value in self._params.items():
            if name not in parameters:
                self._unknown(name)
            elif not has_expression(value):
                try:
                    value = value if type(value) is str and "{" not in value else Compiler().resolver(value, ())({})
                    parameters[name].accept(value)
                    self._literals[name] = value
                except NodeError as error:
                    self._report((name,), str(error), mend(str(error), value))
        for name, parameter in parameters.items():
            if parameter.required and name not in self._params:
                self._report((), f'{self._type.name} needs the parameter "{name}"', f'Add "{name}: ..." to its params.')
        if self._type.check:
            self._type.check(self)

    def unready(self, location: Location, message: str, hint: str = "") -> None:
        """Report what this machine lacks, unless the run may well do without this node."""
        if self._spec.when is None and self._spec.on_error == "fail":
            place = self._reader.document.place(location)
            self._reader.unready.append(Problem(f'node "{self._spec.id}": {message}', hint, place))

    def has(self, param: str) -> bool:
        return self._params.get(param) is not None

    def written(self, param: str) -> Json:
        return self._params.get(param)

    def literal(self, param: str) -> Json:
        return self._literals.get(param)

    def keys(self, param: str) -> Collection[str] | None:
        value = self._params.get(param)
        return () if value is None else value.keys() if isinstance(value, dict) else None

    def problem(self, param: str, message: str, hint: str = "") -> None:
        self._report((param,), message, hint)

    def template(self, param: str, variables: str | None, file: str = "{}") -> None:
        if (name := self.literal(param)) is None:
            return
        from ..prompts.templates import half_braced, unpassed

        try:
            family = self._catalog.templates.family(file.format(name))
        except NodeError as error:
            return self.problem(param, *message_and_hint(error))
        passed = self.keys(variables) if variables else None
        problems = self._reader.document.problems
        problems += [problem for template in family for problem in template.problems]
        if passed is None:
            return
        for variable, place in unpassed(family, passed):
            node = self._reader.document.place(self._at)
            message = f'"{variable}" is not passed by node "{self._spec.id}" ({node.file}:{node.line})'
            hint = f'{suggest(variable, passed, "It passes")} Or add "{variable}: ..." to its {variables}.'
            problems.append(Problem(message, hint, place))
        problems += half_braced(family, passed)

    def skill(self, param: str, name: str | None = None) -> list[str] | None:
        if (named := name or self.literal(param)) is None:
            return None
        try:
            skills = [self._catalog.skills.find(str(one)) for one in (named if isinstance(named, list) else [named])]
        except NodeError as error:
            self.problem(param, *message_and_hint(error))
            return None
        return [file for skill in skills for file in skill.value["files"]]

    def model(self, param: str) -> None:
        name, models = self.literal(param) if self.has(param) else "default", self._catalog.models
        if name is None:
            return
        if name not in models.names:
            hint = suggest(name, models.names, "Add it under `models:`, or choose from")
            self.problem(param, f'there is no model "{name}" in orchestrator.yaml', hint)
        elif reason := models.check(name):
            self.unready((*self._at, "params", param) if self.has(param) else (*self._at, "plugin"), reason)
        else:
            self._catalog.models_in_use.add(name)

    def schema(self, param: str) -> None:
        try:
            if (schema := self.literal(param)) is not None:
                schema_checker(schema)
        except NodeError as error:
            self.problem(param, *message_and_hint(error))

    def function(self, param: str, arguments: str) -> None:
        if (reference := self.literal(param)) is None:
            return
        try:
            signature = self._catalog.signature(reference)
            self.code += self._catalog.uses.of_function(reference)
        except NodeError as error:
            return self.problem(param, *message_and_hint(error))
        if signature:
            self._match(arguments, reference, "argument", *signature)

    def workflow(self, param: str, inputs: str) -> None:
        if (name := self.literal(param)) is None:
            return
        try:
            self.sub_workflow = self._catalog.find(name)
            declared = self._catalog.reader(self.sub_workflow).inputs
        except InvalidProject as error:
            self._reader.document.problems += error.problems
            self.sub_workflow = None
            return
        except UsageError as error:
            return self.problem(param, *message_and_hint(error))
        self._match(inputs, name, "input", declared, [key for key, one in declared.items() if one.required])
        for key, value in self._params[inputs].items() if self.keys(inputs) else ():
            known = key in declared and value is not None and not has_expression(value)
            with suppress(NodeError):  # a fault of the schema itself, which shows when the node runs
                if known and (breach := declared[key].breach(value)):
                    self._report((inputs, key), f'the input "{key}" of {name} {breach}', mend(breach, value))

    def call(self, param: str, node_type: str, params: Mapping[str, Json]) -> None:
        try:
            self._catalog.describe(node_type, params)
            self.code += self._catalog.uses.of_type(self._catalog.registry.require(node_type))
        except NodeError as error:
            self.problem(param, *message_and_hint(error))

    def exists(self, param: str, kind: str, name: Json) -> None:
        if not isinstance(name, str) or has_expression(name):
            return
        try:
            if kind == "function":
                self._catalog.signature(name)
                self.code += self._catalog.uses.of_function(name)
            else:
                self._catalog.find(name)
        except (NodeError, UsageError) as error:
            self.problem(param, *message_and_hint(error))

    def permission(self, param: str, kind: str, target: str) -> None:
        try:
            self._catalog.permissions.require(kind, target)
        except NodeError as error:
            self.unready((*self._at, "params", param), *str(error).split("\n", 1))

    def volatile(self) -> None:
        if self._spec.cache is True:
            message = f'node "{self._spec.id}": what {self._type.name} reads can change, so its cache needs a lifetime'
            self._reader.document.report((*self._at, "cache"), message, "Write it as `cache: 1h` or `cache: 7d`.")

    def _unknown(self, name: str) -> None:
        """Report a parameter that does not exist. Later checks see it under the name that was meant."""
        message, hint = self._type.unknown(name)
        if name in NodeSpec.model_fields:
            hint = f'"{name}" is a key of the node: indent it like "plugin".'
        elif meant := nearest(name, self._type.parameters):
            self._params = {meant: self._params[name], **self._params}
        self._report((name,), message, hint, key=True)

    def _match(
        self, param: str, callee: str, noun: str, allowed: Collection[str] | None, required: Collection[str]
    ) -> None:
        """Compare the keys of a mapping parameter with what the function or workflow takes."""
        if (passed := self.keys(param)) is None:
            return
        misspelt = set()
        for key in passed:
            if allowed is not None and key not in allowed:
                misspelt.add(nearest(key, allowed))
                self._report(
                    (param, key), f'{callee} has no {noun} "{key}"', suggest(key, allowed, "It takes"), key=True
                )
        for key in required:
            if key not in passed and key not in misspelt:
                self._report((param,), f'{callee} needs the {noun} "{key}"', f'Add "{key}: ..." under "{param}".')

    def _report(self, within: Location, message: str, hint: str = "", *, key: bool = False) -> None:
        location = (*self._at, "params", *within)
        self._reader.document.report(location, f'node "{self._spec.id}": {message}', hint, key=key)
