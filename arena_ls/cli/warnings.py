"""What `arena validate` would warn of, said before a job spends time or money on a pack."""

from collections.abc import Sequence

from rich.console import Console

from arena_ls.authoring.analysis import analyse
from arena_ls.authoring.rules.repository.checking import check_repository
from arena_ls.cli.packs.validate_output import CheckedFile, print_findings
from arena_ls.pack.findings import in_order
from arena_ls.pack.model import PackFile
from arena_ls.reports.terminal.text import Screen
from arena_ls.runner.request import Options
from arena_ls.settings.user import command_policy


def print_warnings(packs: Sequence[PackFile], options: Options) -> None:
    """Errors are left to the job, which stops for them."""
    policy = command_policy(allow_eval=options.allow_eval, allow=options.allow)
    screen = Screen(Console(stderr=True))
    for pack_file in packs:
        analysis = analyse(pack_file.text, pack_file.path.name, policy=policy)
        in_repository = check_repository(analysis, pack_file.path, repo=options.repo).findings
        found = in_order([*analysis.findings, *in_repository])
        warnings = [finding for finding in found if finding.severity == "warning"]
        print_findings(screen, CheckedFile(pack_file.path, pack_file.text, warnings))
