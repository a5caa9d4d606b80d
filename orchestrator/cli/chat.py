"""`chat`."""

import os
import re
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

import click

from ..errors import UsageError
from ..figures import counted
from ..journal.history import Question
from ..journal.records import Answer
from ..models.embedded.server import Servers
from ..observer import Observer
from ..project import How
from ..results import Interrupted, RunResult
from ..values import Json, as_text, preview
from . import chat_commands as commands
from .answering import ask_in_place
from .app import BAD_USAGE, FAILED, INTERRUPTED, WAITING, App, command
from .chat_view import TurnView
from .conversation import DEFAULT, Conversation
from .executing import how_of, how_options, input_option, kill_children, typed
from .output import Output
from .progress import Progress
from .report import run_lines
from .setup import named

_COMMAND = re.compile(r"/([^\s/]*)(?:\s+(.*))?", re.DOTALL)  # so that a path such as /etc/hosts is none
_LISTINGS = {
    "help": commands.help_lines,
    "tools": commands.tool_lines,
    "skills": commands.skill_lines,
    "history": commands.history_lines,
}


@command
@click.argument("workflow", required=False)
@click.option(
    *("-c", "--continue", "run"),
    is_flag=False,
    flag_value="",
    metavar="[RUN]",
    help="Go on from this turn's run; by default from the latest turn.",
)
@click.option("--fork", type=int, metavar="N", help="Go on from turn N of that conversation, leaving it whole.")
@input_option
@how_options
def chat(
    app: App, workflow: str | None, run: str | None, fork: int | None, inputs: tuple[str, ...], **given: Json
) -> int:
    """Talk to an agent. Each turn is a run of WORKFLOW, by default `chat`, and has the budget to itself."""
    name, values = named(workflow) if workflow else None, typed("-i", "NAME=VALUE", inputs)
    if run is None and fork is None:
        conversation = Conversation(app.project, name or DEFAULT, values)
    else:
        conversation = Conversation.continued(app.project, run or "", name, values)
    if fork is not None:
        conversation.fork(fork)
    os.chdir(app.project.root)  # so that Python tools see paths as the workflow does
    try:
        with closing(_Chat(app.out, conversation, given)) as talk:
            status = talk.hold()
    finally:
        if way_back := conversation.way_back:
            app.out.note(f"To go on: {way_back}")
    if app.out.as_json:
        history = [said for turn in conversation.turns for said in turn]
        app.out.result({"run_id": conversation.run_id, "history": history}, tuple)
    return status


class _Chat:
    def __init__(self, out: Output, conversation: Conversation, given: dict[str, Json]) -> None:
        self._out, self._conversation, self._project = out, conversation, conversation.project
        self._is_typed = bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())
        self._may_ask = self._is_typed and not given["no_ask"]
        self._how = how_of(given) | How(trigger={"kind": "chat"})
        self._notices: set[str] = set()
        self._is_ending = self._is_killed = False
        self._status = 0
        self._view = Observer()
        self._servers = self._project.servers = Servers(
            lambda text: self._view.event("notice", "", {"text": text}), lambda *bar: self._view.progress(*bar)
        )

    def close(self) -> None:
        self._servers.close()

    def hold(self) -> int:
        """Until the input ends. In a pipe, the exit status is that of the last thing that went wrong."""
        for number in signal.valid_signals() - {signal.SIGINT}:  # these look like Ctrl-C, but must end the chat
            if signal.getsignal(number) is signal.default_int_handler:
                signal.signal(number, self._end)
        self._greet()
        for line in self._typed_lines() if self._is_typed else _piped_lines():
            try:
                self._handle(line)
            except UsageError as error:
                self._out.note(f"Error: {error}")
                self._status = BAD_USAGE
            except KeyboardInterrupt:
                kill_children()
                self._status = INTERRUPTED
            if self._is_ending or (not self._is_typed and self._status in (WAITING, INTERRUPTED)):
                break
        return 0 if self._is_typed and not self._is_killed else self._status

    def _end(self, *_: object) -> None:
        self._is_ending = self._is_killed = True
        raise KeyboardInterrupt

    def _greet(self) -> None:
        conversation = self._conversation
        if self._is_typed:
            after = f", after {counted(len(conversation.turns), 'turn')}" if conversation.run_id else ""
            self._out.note(f"Workflow {conversation.workflow.id} in {self._project.root}{after}. /help lists commands.")
            for said in conversation.turns[-1] if conversation.turns else ():
                self._out.note(f"{'> ' * (said['role'] == 'user')}{preview(said['content'], 400)}")
        if turn := conversation.unfinished:
            asked = preview(turn.inputs["message"], 80)
            self._out.note(f"The last turn has no answer ({turn.status}): {asked}\n/retry goes on with it.")

    def _typed_lines(self) -> Iterator[str]:
        from prompt_toolkit import PromptSession
        from prompt_toolkit.history import InMemoryHistory
        from prompt_toolkit.key_binding import KeyBindings
        from prompt_toolkit.output import create_output

        keys = KeyBindings()
        keys.add("escape", "enter")(lambda event: event.current_buffer.insert_text("\n"))
        earlier = InMemoryHistory([as_text(turn[0]["content"]) for turn in self._conversation.turns])
        session = PromptSession[str]("> ", history=earlier, key_bindings=keys, output=create_output(sys.stderr))
        while True:
            try:
                self._out.note("")
                yield session.prompt()
            except EOFError:
                return
            except KeyboardInterrupt:
                if self._is_ending:
                    raise
                self._out.note("To leave: /exit or Ctrl-D")

    def _handle(self, line: str) -> None:
        conversation = self._conversation
        if not (found := _COMMAND.fullmatch(line.rstrip())):
            if message := line.strip():
                self._turn(partial(conversation.say, message))
            return
        name, arguments = found[1] or "help", found[2] or ""
        if name in _LISTINGS:
            lines = _LISTINGS[name](conversation)
            self._out.note("\n".join(lines)) if self._out.as_json else self._out.say(lines)
        elif name == "exit":
            self._is_ending = True
        elif name == "fork":
            if not re.fullmatch(r"\d{1,9}", arguments):
                raise UsageError("/fork takes the number of a turn, as in /fork 2. /history shows the numbers.")
            original = conversation.run_id
            conversation.fork(int(arguments))
            kept = f" The original: orchestrator chat --continue {original}" if original else ""
            self._out.note(f"Going on after turn {int(arguments)}.{kept}")
        elif name == "retry":
            if not (turn := conversation.unfinished):
                raise UsageError("no turn is unfinished. To ask again, /fork at the turn before.")
            self._status = 0
            self._turn(lambda how: self._project.resume(turn.run_id, **how))
        else:
            commands.run_plugin_command(conversation, name, arguments)

    def _turn(self, action: Callable[[How], RunResult]) -> None:
        """Questions are asked while the run waits, so that no other thread is left reading the terminal."""
        result = self._stretch(action)
        while result.status == "waiting" and self._may_ask and result.questions:
            quiet = Progress(self._out)
            quiet.close()
            try:
                answer = ask_in_place(self._out, quiet, result.questions[0])
            except KeyboardInterrupt:
                self._out.note("\nNot answered. /retry asks again; a new message leaves this turn out.")
                raise
            if not answer:
                break
            result = self._stretch(partial(self._answer, result.questions[0], answer))
        if result.status != "succeeded":
            self._status = WAITING if result.status == "waiting" else FAILED
            self._out.note("\n".join(run_lines(result)).strip())
            if self._is_typed:
                self._out.note("The conversation is kept. /retry goes on with this turn; a new message leaves it out.")
            elif result.status == "waiting":
                self._out.note("A pipe cannot answer, so any further lines were not sent.")

    def _stretch(self, action: Callable[[How], RunResult]) -> RunResult:
        """Carry the run as far as it goes without a person."""
        self._servers.forget_failures()
        self._view = view = TurnView(self._out, self._conversation.agents, self._notices)
        try:
            with view:
                result = action(self._how | How(observer=view))
        except Interrupted as stop:
            self._conversation.take(stop.result)
            self._out.note(f"Stopped run {stop.result.run_id}. /retry goes on with it; a new message leaves it out.")
            raise
        self._conversation.take(result)
        if result.status == "succeeded" and self._conversation.turns:
            view.answer(as_text(self._conversation.turns[-1][-1]["content"]))
        return result

    def _answer(self, question: Question, answer: Answer, how: How) -> RunResult:
        run, node, key = question.run_id, question.node, question.key
        if not answer["approved"]:
            return self._project.reject(run, node, key=key, comment=answer["comment"], **how)
        edit = {"content": answer["content"]} if question.editable else {}
        return self._project.approve(run, node, key=key, **edit, **how)


def _piped_lines() -> Iterator[str]:
    for number, line in enumerate(sys.stdin.buffer if sys.stdin else (), 1):
        try:
            yield line.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise UsageError(f"line {number} of the input is not UTF-8. Save or send it as UTF-8.") from None
