"""Runs whose trials are scripted in this process."""

import threading
from collections import Counter

from arena_ls.results.store.writer import save_plan, writing
from arena_ls.runner.comparison.rounds import run_missing_trials
from arena_ls.runner.events import Observer
from arena_ls.runner.stored.extending import continued
from tests.support.samples import runs


class Experiment:
    """A stored run, and its executor. `result(agent, task, nth try)` is a verdict or an ending."""

    def __init__(self, folder, design, agents, tasks, result, **settings):
        self.result, self.calls, self.events = result, Counter(), []
        self.lock = threading.Lock()
        record = runs.run(
            tasks=[runs.task(f"t{number}") for number in range(tasks)],
            variants=[runs.variant(agent) for agent in agents],
            settings={"repeat": 10, **settings},
            design=design,
            state="running",
        )
        self.stored = runs.store(folder, record)
        self.run = self._carry_out(record)

    def go_on(self, extension=None, **changes):
        self.run = self._carry_out(continued(self.stored, self.run, changes, extension))
        return self.run

    def run_trial(self, spec, folder):
        name = spec.variant.agent
        with self.lock:
            self.calls[name, spec.task] += 1
            result = self.result(name, spec.task, self.calls[name, spec.task])
        fields = {"task": spec.task, "repeat": spec.repeat, "usd": 1}
        if result in ("passed", "failed"):
            return runs.trial(name, result, outcome=result, **fields)
        if result == "billing":
            result, fields = (
                "rate-limit",
                {**fields, "lasting_error": result, "message": "No credit"},
            )
        return runs.trial(name, ending=result, judges=[], **fields)

    def told(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def _carry_out(self, record):
        record = record.model_copy(update={"state": "running"})
        agents = {variant.agent: None for variant in record.variants}
        with writing(self.stored):
            save_plan(self.stored, record)
            run_missing_trials(self.stored, record, agents, self, Observer(self.events.append))
        return self.stored.load()
