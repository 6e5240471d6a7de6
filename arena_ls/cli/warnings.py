"""What `arena validate` would warn of, said before a job spends time or money on a pack."""

from collections import Counter
from collections.abc import Sequence

from rich.console import Console

from arena_ls.authoring.analysis import analyse
from arena_ls.authoring.rules.repository.checking import check_repository
from arena_ls.cli.packs.validate_output import CheckedFile, finding_line, print_findings
from arena_ls.pack.findings import Finding, in_order
from arena_ls.pack.model import PackFile
from arena_ls.reports.terminal.text import QUIET, Screen
from arena_ls.runner.request import Options
from arena_ls.settings.user import command_policy

_MOST_EXCERPTS = 2


def print_warnings(packs: Sequence[PackFile], options: Options) -> None:
    """Of several packs, only the first warning with each code: mined packs all have the same."""
    screen = Screen(Console(stderr=True))
    checked = [CheckedFile(each.path, each.text, _warnings(each, options)) for each in packs]
    counts = Counter(finding.code for file in checked for finding in file.findings)
    if len(checked) == 1 or counts.total() <= _MOST_EXCERPTS:
        for file in checked:
            print_findings(screen, file)
        return
    for file in checked:
        for finding in file.findings:
            if count := counts.pop(finding.code, 0):
                more = f" (and {count - 1} more like it)" if count > 1 else ""
                screen.unbroken(*finding_line(file, finding), (more, QUIET), indent=0)
    screen.unbroken(("Every warning, with its fix: ", QUIET), "arena validate", indent=0)


def _warnings(pack_file: PackFile, options: Options) -> list[Finding]:
    """Errors are left to the job, which stops for them."""
    policy = command_policy(allow_eval=options.allow_eval, allow=options.allow)
    analysis = analyse(pack_file.text, pack_file.path.name, policy=policy)
    in_repository = check_repository(analysis, pack_file.path, repo=options.repo).findings
    found = in_order([*analysis.findings, *in_repository])
    return [finding for finding in found if finding.severity == "warning"]
