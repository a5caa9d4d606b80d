"""The sizes past which input is refused. Each is set above real use; docs/limits.md lists them."""

MB = 1_000_000

DEFINITION_BYTES = 10 * MB  # a workflow, the configuration or a template
YAML_VALUES = 1_000_000  # with aliases expanded
YAML_CHARACTERS = 20 * MB  # with aliases expanded
NESTING = 100  # of YAML and of values
EXPRESSION_CHARACTERS = 10_000
RENDERED_CHARACTERS = 50 * MB
RENDER_STEPS = 5_000_000  # loop passes and calls in one template or expression
ITEMS = 1_000_000
ROUNDS = 1_000
VALUE_PARTS = 10_000_000  # lists, objects and what they hold
FILE_BYTES = 100 * MB  # also a response, or a command's output
READ_BYTES = 500 * MB  # all the files of one node
REQUEST_BYTES = 10 * MB  # the body of a request to `serve`
EDITED_CHARACTERS = 200_000  # a template in the editor
CHECK_SECONDS = 3  # of processor time, to check and preview one in the editor
CHECK_BYTES = 500 * MB  # of memory, for the same
RENDER_SECONDS = 10  # of processor time, for one template or expression in a run
TRIED_ITEMS = 3
TRIES_AT_ONCE = 4
WORKFLOW_DEPTH = 16
WORKERS = 1_024


def megabytes(size: int) -> str:
    return f"{size // MB} MB"
