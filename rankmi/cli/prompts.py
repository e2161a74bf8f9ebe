"""Prompts that ask the user for the directions that a ranking needs."""

import shutil
import sys
import sysconfig

from rich.console import Console
from rich.text import Text

from rankmi.messages import join_shell_arguments, make_printable
from rankmi.ranking.questions import MAX_QUESTIONS, Answer, Question


def is_interactive() -> bool:
    """Return whether a person is at the terminal."""
    return sys.stdin.isatty() and sys.stderr.isatty()


def are_few_enough(questions: list[Question]) -> bool:
    """Return whether the questions are few enough to ask one after another."""
    return questions[0].is_about_groups or len(questions) <= MAX_QUESTIONS


def ask_questions(questions: list[Question], console: Console) -> tuple[list[Answer], bool]:
    """Ask the questions in order. Return the chosen answers, and whether they need `-k auto`.

    Stop after a question about groups, whose answer may make the remaining ones unnecessary.
    """
    answers = []
    needs_auto = False
    for question in questions:
        _print_question(question, console)
        chosen = _read_choices(question, console)
        answers += chosen
        needs_auto |= question.needs_auto(chosen)
        if question.is_about_groups:
            break
    return answers, needs_auto


def format_repeat_command(added_flags: list[str]) -> str:
    """Return the running command with the flags of the answers added, ready to paste."""
    typed = sys.argv[1:]
    # Everything after `--` is read as the name of a file.
    end = typed.index("--", 1) if "--" in typed[1:] else len(typed)
    return join_shell_arguments([*_find_program(), *typed[:end], *added_flags, *typed[end:]])


def _find_program() -> list[str]:
    """Return the words that start rankmi, whose environment may not be on the shell's path."""
    if shutil.which("rankmi"):
        return ["rankmi"]
    script = shutil.which("rankmi", path=sysconfig.get_path("scripts"))
    return [script] if script else [sys.executable, "-m", "rankmi"]


def _print_question(question: Question, console: Console) -> None:
    console.print(Text(make_printable(question.text), "bold"))
    for number, answer in enumerate(question.answers, 1):
        if answer.heading:
            console.print(Text(make_printable(answer.heading)))
        console.print(Text.assemble((f"  {number}  ", "bold cyan"), make_printable(answer.meaning)))
        for examples in answer.example_rows:
            line = Text(f"     {make_printable(examples)}", "dim")
            console.print(line, no_wrap=True, overflow="ellipsis")


def _read_choices(question: Question, console: Console) -> list[Answer]:
    """Prompt until the user types the numbers of answers. An empty line chooses the first."""
    by_number = {str(number): answer for number, answer in enumerate(question.answers, 1)}
    several = ", or one for each group, as in 1 3" if question.offers_several_groups else ""
    while True:
        console.print(Text(f"Your choice, 1 to {len(by_number)}{several} [1]: "), end="")
        numbers = dict.fromkeys(_read_line().replace(",", " ").split() or ["1"])
        if not all(number in by_number for number in numbers):
            console.print(f"Type a number from 1 to {len(by_number)}.")
            continue
        chosen = [by_number[number] for number in numbers]
        if len({answer.name for answer in chosen}) < len(chosen):
            console.print("Those answers contradict each other. Choose one for each column.")
            continue
        console.print()
        return chosen


def _read_line() -> str:
    # Bytes are read, because a terminal can send some that are not valid in its encoding.
    line = sys.stdin.buffer.readline()
    if not line:
        raise EOFError
    return line.decode("ascii", "replace")
