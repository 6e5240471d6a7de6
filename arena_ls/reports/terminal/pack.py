"""A pack's proof, and its judges' word on a working tree, in the terminal."""

from collections.abc import Sequence

from rich.console import Console

from arena_ls.pack.checks.solution_places import solution_nodes
from arena_ls.pack.model import PackFile
from arena_ls.pack.syntax.document import SyntaxTree
from arena_ls.reports.terminal.findings import judge_place, print_caveats, print_failure
from arena_ls.reports.terminal.text import QUIET, Screen, header
from arena_ls.results.records.evidence import Judgement, JudgeResult, Verdict
from arena_ls.results.records.proofs import (
    AlternativeSolutionProof,
    Hunk,
    Proof,
    WrongSolutionProof,
)
from arena_ls.results.records.strength import Strength
from arena_ls.results.wording import duration
from arena_ls.text.lines import LineIndex
from arena_ls.text.phrases import counted, listed

_VERDICT_STYLES: dict[Verdict, str] = {
    "passed": "green",
    "failed": "red",
    "skipped": QUIET,
    "error": "yellow",
}


def print_proof(console: Console, proof: Proof, pack_file: PackFile) -> None:
    screen = Screen(console)
    screen.heading(proof.task, pack_file.pack.title)
    if proof.proven:
        screen.say(("Proven.", "bold"), " The judges tell the fix from no fix.", mark="passed")
    else:
        screen.say(("Not proven.", "bold"), mark="failed")
    for problem in proof.problems:
        screen.say(problem, indent=4, mark="note")
    print_caveats(screen, proof.caveats)
    screen.heading("Judges")
    rows = [header("judge", "untouched", "reference", "")]
    for judge in proof.judges:
        unsound = judge.worth in ("flaky", "fails even on the reference")
        worth = (judge.worth or "", "yellow" if unsound else QUIET)
        rows.append([judge.id, judge.before, judge.after or "-", worth])
    screen.table(rows, "<<<<")
    for judge in proof.judges:
        if judge.flaky_tests:
            screen.say(f"Flaky in {judge.id}: {listed(judge.flaky_tests, 5)}", mark="caveat")
    _print_failures(screen, "Failed on the reference solution", proof.reference, pack_file)
    if proof.wrong_solutions:
        _print_wrong_solutions(screen, proof.wrong_solutions, pack_file)
    if proof.alternative_solutions:
        _print_alternatives(screen, proof.alternative_solutions, pack_file)
    if proof.ablation is not None:
        _print_ablation(screen, proof.ablation)
    if proof.strength is not None:
        _print_strength(screen, proof.strength)


def print_judgement(console: Console, judgement: Judgement, pack_file: PackFile) -> None:
    screen = Screen(console)
    screen.heading(pack_file.pack.id, pack_file.pack.title)
    screen.table(
        [
            [
                screen.mark(judge.verdict),
                judge.id,
                (judge.verdict, _VERDICT_STYLES[judge.verdict]),
                (duration(judge.duration_ms), QUIET),
            ]
            for judge in judgement.judges
        ],
        "<<<>",
    )
    notes = [
        f"{judge.id} was skipped: {judge.message}"
        for judge in judgement.judges
        if judge.verdict == "skipped"
    ]
    if judgement.protected_edits:
        notes.append(f"Protected, so judged as before: {listed(judgement.protected_edits, 8)}.")
    if judgement.added_tests:
        notes.append(f"New tests, which do not count: {listed(judgement.added_tests, 8)}.")
    notes += [
        f"{each.path}:{each.line}: {each.reason} [suspicious-patch]"
        for each in judgement.suspicious_lines
    ]
    notes += [f"Teardown failed: {failure}" for failure in judgement.teardown_failures]
    if notes:
        screen.gap()
    for note in notes:
        screen.say(note, mark="caveat")
    _print_failures(screen, "Failed judges", judgement.judges, pack_file)


def _print_failures(
    screen: Screen, title: str, judges: Sequence[JudgeResult], pack_file: PackFile
) -> None:
    failures = [judge for judge in judges if judge.verdict in ("failed", "error")]
    for number, judge in enumerate(failures):
        if number:
            screen.gap()
        else:
            screen.heading(title)
        place = judge_place(str(pack_file.path), pack_file.judge_lines, judge.id)
        print_failure(screen, judge, place)


def _print_wrong_solutions(
    screen: Screen, solutions: Sequence[WrongSolutionProof], pack_file: PackFile
) -> None:
    screen.heading("Wrong solutions")
    starts = _solution_lines(pack_file, "wrongSolutions")
    for wrong in solutions:
        if wrong.rejected_by:
            screen.say(f"{wrong.name} is rejected by {listed(wrong.rejected_by)}", mark="passed")
            continue
        what = "is rejected by no critical judge" if wrong.applies else "does not apply"
        place = judge_place(str(pack_file.path), starts, wrong.name)
        screen.say(f"{wrong.name} {what}  ", (place, "cyan"), mark="failed")
        if wrong.cause:
            screen.say(wrong.cause, indent=4)


def _print_alternatives(
    screen: Screen, solutions: Sequence[AlternativeSolutionProof], pack_file: PackFile
) -> None:
    screen.heading("Alternative solutions")
    starts = _solution_lines(pack_file, "alternativeSolutions")
    for other in solutions:
        if other.problem is None:
            screen.say(f"{other.name} passes", mark="passed")
            continue
        what = f"does not pass {listed(other.failed_by)}" if other.applies else "does not apply"
        place = judge_place(str(pack_file.path), starts, other.name)
        screen.say(f"{other.name} {what}  ", (place, "cyan"), mark="failed")
        screen.say(other.cause, indent=4)


def _solution_lines(pack_file: PackFile, key: str) -> dict[str, int]:
    lines = LineIndex(pack_file.text)
    nodes = solution_nodes(SyntaxTree(pack_file.text, pack_file.path.name), key)
    return {node.text: lines.line_of(node.start) + 1 for node in nodes}


def _print_strength(screen: Screen, strength: Strength) -> None:
    screen.heading("Mutants")
    is_strong = strength.mutants and not strength.survivors
    screen.say(strength.summary, mark="passed" if is_strong else "note")
    for each in strength.survivors:
        screen.say((each.place, "cyan"), f" {each.change}  ", (each.id, QUIET), mark="caveat")
        changed = [line for line in each.diff.split("\n") if line.startswith(("-", "+"))]
        screen.quote("\n".join(changed), indent=4, most=6)
    if strength.survivors:
        screen.gap()
        screen.say(
            "Add a test that rejects each survivor. To keep one as a wrong solution, prove again "
            "with --save ID; if it does no harm, with --dismiss ID."
        )


def _print_ablation(screen: Screen, hunks: Sequence[Hunk]) -> None:
    unnoticed = [hunk for hunk in hunks if not hunk.missed_by]
    needed = f"the judges need {len(hunks) - len(unnoticed)} of {counted(len(hunks), 'part')}"
    screen.heading("The reference solution, part by part", needed)
    for hunk in hunks:
        place = (f"{hunk.path}:{hunk.line}", "cyan")
        if hunk.missed_by:
            screen.say(place, f" is needed by {listed(hunk.missed_by)}", mark="passed")
        else:
            screen.say(place, " can be left out, and no judge notices", mark="caveat")
            screen.quote(hunk.text, indent=4, most=12)
