"""Writing a new plugin, and listing it in `orchestrator.yaml` with the rest of that file left as it is."""

import re
from importlib.resources import files

import yaml

from ..atomic import replace_file
from ..config import FILE, Settings
from ..document import Document, scalar
from ..environment import Environment
from ..errors import InvalidProject, NodeError, UsageError
from ..plugins.manifest import FOLDER
from ..text import decode

_YAML_WORD = re.compile(r"[^\W\d_][\w-]{0,63}")


def node_type_of(name: str) -> str:
    return name.replace("-", "_")


def create(environment: Environment, name: str) -> list[str]:
    """Returns the files that it made."""
    root, plugins = environment.root, environment.plugins
    if not _YAML_WORD.fullmatch(name) or scalar(name) != name:
        raise UsageError(f'"{name}" cannot name a plugin. Use letters, digits, _ and -, as in word_count.')
    if (root / FOLDER / name).exists():
        raise UsageError(f"{FOLDER}/{name} exists already. Choose another name.")
    taken = {*environment.registry.plugins, *plugins.enabled, *(found.name for found in plugins.disabled())}
    if name in taken or node_type_of(name) in environment.registry:
        raise UsageError(f'a plugin or a node type is already named "{name}". Choose another name.')

    def filled(text: str) -> str:
        return text.replace("NODE_TYPE", node_type_of(name)).replace("PLUGIN_NAME", name)

    contents = {
        f"{FOLDER}/{name}/{filled(file.name.removesuffix('.txt'))}": filled(file.read_text("utf-8"))
        for file in (files(__package__) / "new_plugin").iterdir()
    }
    made = sorted(contents)
    try:
        if environment.config.plugins.get(name) is None:
            contents[FILE] = _enabled(decode((root / FILE).read_bytes()) if (root / FILE).exists() else "", name)
        (root / FOLDER / name).mkdir(parents=True)
        for file, text in contents.items():
            replace_file((root / file).resolve(), file, text.encode())
    except NodeError as error:
        raise UsageError(str(error)) from None
    except OSError as error:
        raise UsageError(f"{error.filename} cannot be written: {error.strerror}.") from None
    return made


def _enabled(original: str, name: str) -> str:
    text = original.replace("\r\n", "\n")
    edited = _with_entry(text if text.endswith("\n") or not text else text + "\n", name)
    try:
        before, after = (Document(FILE, one) for one in (text, edited))
        old, new = (Settings.model_validate(document.value or {}) for document in (before, after))
        is_right = not after.problems and new == old.model_copy(update={"plugins": old.plugins | {name: {}}})
    except (InvalidProject, ValueError):
        is_right = False
    if not is_right:
        raise UsageError(f'"{name}" cannot be added to {FILE} as it is written. List it under `plugins`, and retry.')
    return edited.replace("\n", "\r\n") if "\r\n" in original else edited


def _with_entry(text: str, name: str) -> str:
    top = yaml.compose(text, yaml.BaseLoader)
    entries = top.value if isinstance(top, yaml.MappingNode) else []
    if not (listed := next((value for key, value in entries if key.value == "plugins"), None)):
        indent = " " * top.start_mark.column if top else ""
        return f"{text}\n{indent}plugins: [{name}]\n" if text else f"plugins: [{name}]\n"
    start, end = listed.start_mark.index, listed.end_mark.index
    if isinstance(listed, yaml.ScalarNode):
        names = name if scalar(listed.value) is None else f"{text[start:end]}, {name}"
        return f"{text[:start]}{' ' * (start == end)}[{names}]{text[end:]}"
    is_list = isinstance(listed, yaml.SequenceNode)
    if listed.flow_style:
        at = _last(listed).end_mark.index if listed.value else start + 1
        return f"{text[:at]}{', ' * bool(listed.value)}{name if is_list else name + ': {}'}{text[at:]}"
    last = listed
    while not isinstance(last, yaml.ScalarNode) and not last.flow_style:
        last = _last(last)
    at = text.index("\n", last.end_mark.index - 1) + 1
    return f"{text[:at]}{' ' * listed.start_mark.column}{'- ' + name if is_list else name + ': {}'}\n{text[at:]}"


def _last(collection: yaml.Node) -> yaml.Node:
    last: yaml.Node = collection.value[-1] if isinstance(collection, yaml.SequenceNode) else collection.value[-1][1]
    return last
