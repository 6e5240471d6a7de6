"""What the agent is asked in the goes in which it drafts."""

from collections.abc import Sequence

from arena_ls.pack.model import Pack
from arena_ls.repository.fairness.expectation import Expectation
from arena_ls.runner.consent import judge_commands
from arena_ls.scaffold.improvement.answers import MOST_TESTS, MOST_WRONG_SOLUTIONS
from arena_ls.scaffold.improvement.screening import OtherAnswer
from arena_ls.text.phrases import shortened

# Some agents take the question as one argument, which Linux limits to 128 KiB.
_LONGEST_DIFF = 20_000
_LONGEST_LIST = 20_000

_PROMPT = """\
# Draft the prompt of a task

A coding task is made from a change to this repository. The files here already hold that change,
and its hidden tests. Whoever gets the task sees only the title, the prompt and the repository as it
was before, and is judged by the hidden tests.

Write a prompt from which a good engineer would get all of the behaviour right.
- State the behaviour: what is wrong or missing, and what must happen, edge cases included.
- Do not state the fix. Quote none of its code, and name nothing private that no test uses.
- Give exactly each new name, message and value that the tests need. Do not mention the tests.

Answer in this form. Leave out "title" if the present one is clear and gives nothing away.

{{"title": "one line", "prompt": "the text"}}

{material}"""

_TESTS = """\
# Draft hidden tests for a task

Whoever gets the task below sees only its title, its prompt and the repository as it was before.
The files here already hold the reference solution and the hidden tests. Write more hidden tests,
so that wrong answers fail and every right answer still passes.

- Assert only what the prompt states, or behaviour that was there before and must stay. Use nothing
  that only the reference solution has, such as a private helper or its wording of a message.
- Each test is checked alone, in order. It is kept only if it runs, passes on every right answer
  each time, and fails on a wrong answer that passes today. Failing to compile does not count.
- You may propose plausible wrong solutions that the prompt rules out and today's tests let through.
  One is kept only with a test that rejects it.

Answer in this form, with at most {most_tests} tests and {most_wrong} wrong solutions.

{{"tests": [{{"name": "a few words", "rejects": ["the name of a wrong answer"],
            "edits": [{{"path": "tests/a_file", "old": "text to replace", "new": "new text"}}]}}],
 "wrongSolutions": [{{"name": "a few words",
                     "edits": [{{"path": "src/a_file", "old": "...", "new": "..."}}]}}]}}

- Edits are to the files as they are now. "old" must be in its file exactly once. Without "old",
  "new" is added at the end of the file, which is made if need be.
- A test's edits may only add: to test files, to the tests inside a source file, or to a build
  file's list of tests. Give each test every edit that it needs. One that an earlier test has
  made, such as an import, is not made twice.

{material}"""


def prompt_question(pack: Pack, reference: str, tests: str, needed: Sequence[Expectation]) -> str:
    needs = "\n".join(f"- {each.description} ({each.path}:{each.line})" for each in needed)
    return _PROMPT.format(
        material=_sections(
            ("The title and the prompt as they are", f"{pack.title}\n\n{pack.prompt}"),
            ("What the prompt must give", needs),
            ("The change", reference),
            ("What the hidden tests add", tests),
        )
    )


def tests_question(pack: Pack, reference: str, tests: str, wrong: Sequence[OtherAnswer]) -> str:
    share = _LONGEST_LIST // max(len(wrong), 1)
    passing = (shortened(f"### {each.name}\n\n{each.description}", share) for each in wrong)
    return _TESTS.format(
        most_tests=MOST_TESTS,
        most_wrong=MOST_WRONG_SOLUTIONS,
        material=_sections(
            ("The title and the prompt", f"{pack.title}\n\n{pack.prompt}"),
            ("How the tests are run", "\n".join(judge_commands(pack))),
            ("Wrong answers that pass today", "\n\n".join(passing) or "None is known."),
            ("The reference solution", reference),
            ("What the hidden tests add", tests),
        ),
    )


def _sections(*sections: tuple[str, str]) -> str:
    return "\n\n".join(
        f"## {heading}\n\n{shortened(text.strip(), _LONGEST_DIFF)}"
        for heading, text in sections
        if text.strip()
    ).replace("\0", "")
