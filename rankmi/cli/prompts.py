"""A ranking's questions, put to the person at the terminal."""

import sys

from rich.console import Console
from rich.text import Text

from rankmi.messages import make_printable
from rankmi.ranking.questions import MAX_QUESTIONS, Answer, Question


def can_ask(questions: list[Question]) -> bool:
    is_short = questions[0].may_settle_others or len(questions) <= MAX_QUESTIONS
    return is_short and sys.stdin.isatty() and sys.stderr.isatty()


def ask_questions(questions: list[Question], console: Console) -> list[Answer]:
    """Up to one whose answer may make the rest needless."""
    answers = []
    for question in questions:
        _show(question, console)
        answers.append(_chosen(question.answers, console))
        if question.may_settle_others:
            break
    return answers


def _show(question: Question, console: Console) -> None:
    console.print(Text(make_printable(question.text), "bold"))
    for number, answer in enumerate(question.answers, 1):
        if answer.heading:
            console.print(Text(make_printable(answer.heading)))
        console.print(Text.assemble((f"  {number}  ", "bold cyan"), make_printable(answer.meaning)))
        for end in answer.example_rows:
            console.print(
                Text(f"     {make_printable(end)}", "dim"), no_wrap=True, overflow="ellipsis"
            )


def _chosen(answers: list[Answer], console: Console) -> Answer:
    by_number = {str(number): answer for number, answer in enumerate(answers, 1)}
    while True:
        console.print(Text(f"Your choice, 1 to {len(answers)} [1]: "), end="")
        line = sys.stdin.readline()
        if not line:
            raise EOFError
        if answer := by_number.get(line.strip() or "1"):
            console.print()
            return answer
