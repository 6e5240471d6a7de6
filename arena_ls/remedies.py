"""The ways out of a problem that the command line and the editor each offer in their own terms."""

from typing import Literal, NamedTuple

Action = Literal[
    "allow-eval",
    "allow-program",
    "baseline",
    "choose-commit",
    "choose-output",
    "choose-repository",
    "give-test-command",
    "locate-pack",
    "mend-setup",
    "open-network",
    "overwrite",
    "prove",
    "raise-cost-limit",
    "raise-setup-timeout",
    "redo-unscored",
    "rejudge",
    "relax-sandbox",
    "repeat",
    "rerun",
    "resume",
    "run",
    "seal",
]


class Remedy(NamedTuple):
    action: Action
    subject: str = ""
    """What the action is about: a program's name, or a run's folder."""

    @property
    def in_terminal(self) -> str:
        return _WORDING[self.action][0].format(self.subject)

    @property
    def in_editor(self) -> str:
        return _WORDING[self.action][1].format(self.subject)


_WORDING: dict[Action, tuple[str, str]] = {
    "allow-eval": (
        "Or pass --allow-eval.",
        "Or switch on Arena's `allowEval` setting.",
    ),
    "allow-program": (
        "Or pass --allow {}.",
        "Or add `{}` to Arena's `allow` setting.",
    ),
    "baseline": ("Name it with --baseline.", "Choose one of the agents as the baseline."),
    "choose-commit": (
        "`arena mine` lists the commits that change both code and tests.",
        "Choose another commit.",
    ),
    "choose-output": (
        "Check its disk and its permissions, or name another folder with --output.",
        "Check that the folder can be written, and that its disk has room.",
    ),
    "choose-repository": (
        "Name the right folder with --repo.",
        "Open the folder of the repository that you mean.",
    ),
    "give-test-command": (
        "Name the command that runs the tests with --test-command.",
        "Give the command that runs the tests.",
    ),
    "locate-pack": ("Say where it is with --task.", "Put it back, or start a new comparison."),
    "mend-setup": (
        "Install what it lacks, or let an agent propose a setup with --assist AGENT.",
        "Install what it lacks, or let an agent propose a setup.",
    ),
    "open-network": (
        "A new run with --network open does without the seal.",
        "A new comparison with an open network does without the seal.",
    ),
    "overwrite": ("Name another file, or pass --force.", "Move it away, and try again."),
    "prove": ("`arena prove` shows why.", "Prove the pack to see why."),
    "raise-cost-limit": ("Raise it with --max-cost.", "Choose a higher limit."),
    "raise-setup-timeout": (
        "If it is only slow, --setup-timeout allows more.",
        "Check the network, and try again.",
    ),
    "redo-unscored": (
        "To try again, add --redo-unscored.",
        "To try again, resume the run.",
    ),
    "rejudge": ("Use `arena rejudge {}` again.", "Rejudge the original run again."),
    "relax-sandbox": (
        "To run without a sandbox, pass --sandbox auto.",
        "To run without a sandbox, change Arena's `sandbox` setting to `auto`.",
    ),
    "repeat": ("For more trials, use --repeat.", "Choose a higher number of trials instead."),
    "rerun": ("`arena rerun` repeats this run.", "Rerun repeats this run."),
    "resume": ("Go on with `arena run --resume {}`.", "Resume the run to go on."),
    "run": ("Start a new run with `arena run`.", "Start a new comparison."),
    "seal": ("Add --network sealed, or leave out --allow-host.", "Seal it, or allow no host."),
}


def for_terminal(message: str, remedy: Remedy | None) -> str:
    return _joined(message, remedy.in_terminal) if remedy else message


def for_editor(message: str, remedy: Remedy | None) -> str:
    return _joined(message, remedy.in_editor) if remedy else message


def _joined(message: str, way_out: str) -> str:
    """A message of several lines may end in a program's output, which the remedy is no part of."""
    return ("\n" if "\n" in message else " ").join([message, way_out])
