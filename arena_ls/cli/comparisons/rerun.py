"""`arena rerun`"""

from arena_ls.cli import options as shared
from arena_ls.cli.jobs import observed, report_run, runner_options, stored_run
from arena_ls.runner.stored.replay import rerun


def command(
    run: shared.RunArgument,
    repo: shared.Repo = None,
    config: shared.Config = None,
    output: shared.OutputOption = None,
    sandbox: shared.SandboxOption = None,
    allow_eval: shared.AllowEval = False,
    allow: shared.Allow = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Repeat a run from its stored packs and snapshots, and say what differs from its lock."""
    stored = stored_run(run, repo, output)
    options = runner_options(repo, config, sandbox, allow_eval, allow)
    with observed(brief=True) as observer:
        repeated = rerun(
            stored, output.resolve() if output else stored.folder.parent, options, observer
        )
    report_run(repeated, as_json=as_json)
