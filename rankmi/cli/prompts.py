"""Prompts that ask the user for the directions that a ranking cannot infer from the data."""

import sys

from rich.console import Console
from rich.text import Text

from rankmi.messages import make_printable
from rankmi.ranking.questions import MAX_QUESTIONS, Answer, Question


def can_ask(questions: list[Question]) -> bool:
    """Return whether a person is at the terminal, and the questions are few enough to ask."""
    are_few = questions[0].may_settle_others or len(questions) <= MAX_QUESTIONS
    return are_few and sys.stdin.isatty() and sys.stderr.isatty()


def ask_questions(questions: list[Question], console: Console) -> list[Answer]:
    """Ask the questions in order, and return the answers that the user chose.

    Stop after a question whose answer may make the remaining ones unnecessary.
    """
    answers = []
    for question in questions:
        _print_question(question, console)
        answers.append(_read_choice(question.answers, console))
        if question.may_settle_others:
            break
    return answers


def _print_question(question: Question, console: Console) -> None:
    console.print(Text(make_printable(question.text), "bold"))
    for number, answer in enumerate(question.answers, 1):
        if answer.heading:
            console.print(Text(make_printable(answer.heading)))
        console.print(Text.assemble((f"  {number}  ", "bold cyan"), make_printable(answer.meaning)))
        for examples in answer.example_rows:
            line = Text(f"     {make_printable(examples)}", "dim")
            console.print(line, no_wrap=True, overflow="ellipsis")


def _read_choice(answers: list[Answer], console: Console) -> Answer:
    """Prompt until the user types the number of an answer. An empty line chooses the first."""
    answers_by_number = {str(number): answer for number, answer in enumerate(answers, 1)}
    while True:
        console.print(Text(f"Your choice, 1 to {len(answers)} [1]: "), end="")
        line = sys.stdin.readline()
        if not line:
            raise EOFError
        if answer := answers_by_number.get(line.strip() or "1"):
            console.print()
            return answer
