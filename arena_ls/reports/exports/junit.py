"""A run as JUnit XML: a suite for each task and variant, and a case for each planned trial."""

from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from arena_ls.reports.view.caveats import caveats_about
from arena_ls.reports.view.judges import evidence_place, importance
from arena_ls.reports.view.run import RunView
from arena_ls.reports.view.trials import marked_result
from arena_ls.results import wording
from arena_ls.results.records.run import SUCCESSES, TaskRecord, Trial
from arena_ls.results.store.runs import StoredRun
from arena_ls.text.legible import abridged, legible
from arena_ls.text.phrases import counted, listed

_MOST_EVIDENCE = 20


def junit(stored: StoredRun) -> str:
    run = stored.load()
    view = RunView(run)
    root = Element("testsuites", name=f"arena {run.run_id}")
    for task in view.tasks:
        trials = {(trial.agent, trial.repeat): trial for trial in task.trials}
        for variant in run.variants:
            suite = _suite(root, view, task.record, variant.agent)
            for repeat in (each.repeat for each in task.planned if each.agent == variant.agent):
                name = f"{variant.agent} trial {repeat}"
                case = SubElement(suite, "testcase", classname=task.record.task, name=name)
                _describe(case, trials.get((variant.agent, repeat)))
            # Most viewers show output and hide properties, so the caveats are in both.
            facts = [f"{fact.get('name')}: {fact.get('value')}" for fact in suite[0]]
            SubElement(suite, "system-out").text = "\n".join(facts)
    for element in (root, *root):
        _count(element)
    for element in root.iter():
        element.text = element.text and legible(element.text)
        element.attrib = {name: legible(value) for name, value in element.items()}
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _suite(root: Element, view: RunView, task: TaskRecord, agent: str) -> Element:
    started = f"{view.started_at:%Y-%m-%dT%H:%M:%S}"
    suite = SubElement(root, "testsuite", name=f"{task.task}: {agent}", timestamp=started)
    properties = SubElement(suite, "properties")
    SubElement(properties, "property", name="verdict", value=view.conclusion.sentence)
    for caveat in caveats_about(view.run, task.task, agent):
        SubElement(properties, "property", name=f"caveat.{caveat.code}", value=caveat.message)
    return suite


def _describe(case: Element, trial: Trial | None) -> None:
    """An unscored trial is skipped, because viewers count an `error` as a failure."""
    if trial is None:
        SubElement(case, "skipped", message="did not run")
        return
    if trial.duration_ms is not None:
        case.set("time", f"{trial.duration_ms / 1000:.3f}")
    result = marked_result(trial)
    findings = "\n".join(_findings(trial))
    if trial.outcome in ("unscored", "cancelled"):
        SubElement(case, "skipped", message=result).text, findings = findings, ""
    elif trial.outcome not in SUCCESSES:
        failed = [judge.id for judge in trial.judges if judge.verdict == "failed"]
        message = f"{result} ({listed(failed)})" if failed else result
        SubElement(case, "failure", type=trial.outcome, message=message).text = findings
        findings = ""
    facts = (
        f"{result}; score: {wording.score(trial.score)}; "
        f"tokens: {wording.tokens(trial.tokens)}; cost: {wording.cost(trial.cost)}"
    )
    SubElement(case, "system-out").text = f"{facts}\n{findings}".rstrip()


def _findings(trial: Trial) -> Iterator[str]:
    if trial.message:
        yield abridged(trial.message, 4000)
    for judge in trial.judges:
        if judge.verdict == "passed":
            continue
        yield f"{judge.id} ({importance(judge)}), {judge.verdict}: {judge.message}".rstrip(": ")
        for evidence in judge.evidence[:_MOST_EVIDENCE]:
            yield f"- {evidence.message}  {evidence_place(evidence)}".rstrip()
            if evidence.detail:
                yield abridged(evidence.detail, 2000)
        if more := len(judge.evidence[_MOST_EVIDENCE:]):
            yield f"and {counted(more, 'more finding')}"
        if judge.remedy:
            yield f"To fix: {judge.remedy}"


def _count(element: Element) -> None:
    for name, tag in (("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped")):
        element.set(name, str(len(list(element.iter(tag)))))
    element.set("errors", "0")
    seconds = sum(float(case.get("time", 0)) for case in element.iter("testcase"))
    element.set("time", f"{seconds:.3f}")
