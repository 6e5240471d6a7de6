"""`changePolicy`, enforced as an extra, critical judge."""

from arena_ls.judges.evaluation import Evaluation
from arena_ls.judges.files.bounds import Bounds
from arena_ls.judges.protocol import JudgeContext
from arena_ls.judges.registry import record
from arena_ls.pack.dialects.globs import matches_any
from arena_ls.pack.identity import judge_fingerprint
from arena_ls.pack.judges import BaseJudge
from arena_ls.pack.model import CHANGE_POLICY_ID, ChangePolicy
from arena_ls.results.records.evidence import Evidence, JudgeResult
from arena_ls.text.phrases import counted, some_of


def judge_changes(policy: ChangePolicy, context: JudgeContext) -> JudgeResult:
    judge = BaseJudge(id=CHANGE_POLICY_ID, label="Change policy", critical=True)
    fingerprint = judge_fingerprint(policy)
    return record(judge, "change-policy", fingerprint, context, lambda: _rule(policy, context))


def _rule(policy: ChangePolicy, context: JudgeContext) -> Evaluation:
    changed, allowed = context.judged_files, policy.allowed_paths
    touched = sorted({*changed, *context.protected_edits})
    forbidden = [path for path in touched if matches_any(policy.forbidden_paths, path)]
    outside = [path for path in changed if allowed and not matches_any(allowed, path)]
    bounds = Bounds(policy.min_changed_files or 0, policy.max_changed_files)

    breaches = []
    if forbidden:
        breaches.append(f"Expected no change in `forbiddenPaths`, but found {some_of(forbidden)}.")
    if outside:
        breaches.append(
            f"Expected changes only in {some_of(allowed)}, but found {some_of(outside)}."
        )
    if policy.require_agent_change and not changed:
        found = "only protected files were edited" if context.protected_edits else "found none"
        breaches.append(f"Expected a change, but {found}.")
    elif len(changed) not in bounds:
        breaches.append(f"Expected {bounds.describe('changed file')}, but found {len(changed):,}.")
    if not breaches:
        return Evaluation("passed", f"{counted(len(changed), 'changed file')}, within the policy.")

    reasons = dict.fromkeys(outside, "is outside `allowedPaths`")
    reasons |= dict.fromkeys(forbidden, "is in `forbiddenPaths`")
    reasons = reasons or dict.fromkeys(changed, "was changed")
    evidence = [
        Evidence(kind="file", message=f"{path} {reason}", path=path)
        for path, reason in reasons.items()
    ]
    return Evaluation("failed", " ".join(breaches), evidence)
