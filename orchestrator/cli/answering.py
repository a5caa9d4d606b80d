"""`approvals`, `approve` and `reject`, and asking on the spot."""

import io
import json
import os
import sys
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

import click

from .. import text
from ..errors import UsageError, shell_word
from ..journal.history import Question
from ..journal.records import Answer
from ..project import answer
from ..values import Json, parse_json
from .app import App, command, options
from .executing import execute, how_options
from .output import Output
from .progress import Progress
from .report import question_lines

_which = options(
    click.argument("run"),
    click.argument("node", required=False),
    click.option("--all", "every", is_flag=True, help="Every open question of the run, or of NODE."),
    click.option("--comment", default="", help="A remark, which is kept with the answer."),
)


@command
@click.argument("run", required=False)
@click.option("--remind", is_flag=True, help="First send the reminders that are due. Schedule this every few minutes.")
def approvals(app: App, run: str | None, remind: bool) -> None:
    """List the questions that wait for a person; for one RUN, with their whole content."""
    for reminded in app.project.remind() if remind else ():
        app.out.note(f"Sent a reminder for run {reminded}.")
    questions = app.project.approvals(run)

    def lines() -> Iterator[str]:
        for question in questions:
            yield f"Run {question.run_id} of {question.workflow}"
            yield from question_lines(question, most=None if run else 12)
            yield f"Answer with: orchestrator approve {question.run_id} {shell_word(question.node)}  (or: reject)\n"
        if not questions:
            yield "Nothing is waiting for an answer."

    app.out.result([asdict(question) for question in questions], lines)


@command
@_which
@click.option("--edit", is_flag=True, help="Change the content in your editor first.")
@click.option(
    "--content", "file", type=Path, metavar="FILE", help="Approve this file's content in place of the node's."
)
@how_options
def approve(
    app: App, run: str, node: str | None, every: bool, comment: str, edit: bool, file: Path | None, **given: Json
) -> int:
    """Say yes to a question, and carry on with the run."""
    project, change = app.project, dict[str, Json]()
    if edit or file:
        question, *others = project.questions(run, node, all=every)
        if edit and file:
            raise UsageError("give either --edit or --content, not both.")
        if others:
            raise UsageError("edited content is for one question. Name its node, and leave out --all.")
        if not question.editable:
            raise UsageError(f"{question.node} asks whether to act again, which cannot be edited. Answer it as it is.")
        # By its key, so that the answer goes to the question that was shown, however long the editing takes.
        run, node, change["key"] = question.run_id, question.node, question.key
        change["content"] = _content(question, text.read_named(file)) if file else _edited(question)
    return execute(app, given, lambda how: project.approve(run, node, all=every, comment=comment, **change, **how))


@command
@_which
@how_options
def reject(app: App, run: str, node: str | None, every: bool, comment: str, **given: Json) -> int:
    """Say no to a question, and carry on with the rest of the run."""
    return execute(app, given, lambda how: app.project.reject(run, node, all=every, comment=comment, **how))


def ask_in_place(out: Output, progress: Progress, question: Question) -> Answer | None:
    choices = f"[y]es, [n]o, {'[e]dit, ' * question.editable}[l]ater"
    with progress.asking(question.node, question.key) as answered_elsewhere:
        out.note("\n" + "\n".join(question_lines(question)))
        try:
            while True:
                choice = _line(f"Approve? {choices}: ").lower()
                match "later" if answered_elsewhere.is_set() else choice:
                    case "y" | "yes":
                        return answer(True, question.content)
                    case "n" | "no":
                        return answer(False, question.content, _line("Why (optional)? "))
                    case "l" | "later":
                        return None
                    case "e" | "edit" if question.editable:
                        try:
                            question = replace(question, content=_edited(question))
                            out.note("\n" + "\n".join(question_lines(question)))
                        except UsageError as error:
                            out.note(str(error))
        except EOFError:
            return None


def _line(prompt: str) -> str:
    """Read unbuffered: this thread may still be waiting here when the process ends, and must hold no lock then."""
    sys.stderr.write(prompt)
    sys.stderr.flush()
    if not (line := io.FileIO(sys.stdin.fileno(), closefd=False).readline()):
        raise EOFError
    # A Windows console gives bytes in its own code page, whatever sys.stdin says.
    return line.decode(os.device_encoding(0) or sys.stdin.encoding, "replace").strip()


def _edited(question: Question) -> Json:
    is_text = isinstance(question.content, str)
    before = question.content if is_text else json.dumps(question.content, ensure_ascii=False, indent=2)
    try:
        after = click.edit(before, extension=".md" if is_text else ".json", require_save=False)
    except click.ClickException as error:
        raise UsageError(f"{error.message}. Set EDITOR, or use --content FILE. Nothing was approved.") from None
    assert isinstance(after, str)
    if before.strip() and not after.strip():
        raise UsageError("the edited content is empty. Nothing was approved.")
    return _content(question, after if before.endswith("\n") else after.removesuffix("\n"))


def _content(question: Question, edited: str) -> Json:
    if isinstance(question.content, str):
        return edited
    try:
        return parse_json(edited)
    except ValueError as error:
        raise UsageError(
            f"the content must stay JSON, but: {error}. Nothing was approved. Your text:\n{edited}"
        ) from None
