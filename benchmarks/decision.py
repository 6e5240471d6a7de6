"""Simulates how often a decision is wrong and how often it is reached, as Markdown tables.

docs/internals/benchmarks.md describes the method.
"""

import argparse
import statistics
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.support.simulation import FIXED, SEQUENTIAL, against, share, simulate

MIXED = [0.05, 0.2, 0.35, 0.5, 0.5, 0.65, 0.8, 0.95]
EVEN = [0.5] * 8
CROSSED = [0.9] * 4 + [0.1] * 4
# Equal means, where one variant leads a little on most tasks and the other by far on one.
LOPSIDED = {"a": [0.56] * 7 + [0.08], "b": [0.44] * 7 + [0.92]}
WATCHED = 20


def around(mean):
    """Eight tasks of mixed difficulty."""
    return [mean + (chance - 0.5) * 2 * min(mean, 1 - mean) for chance in MIXED]


def equal(*agents):
    return lambda run: any(pair <= set(agents) for pair in run.told_apart)


def accepted(run):
    return run.choice not in (None, "a")


def hides_failures(agent, success):
    return 0.5 if agent == "b" and not success else 0


def errors():
    """Each is a name, the rate that is promised, what counts as wrong, and what to simulate."""
    equals = {
        "two at 50%": {"a": EVEN, "b": EVEN},
        "two, mixed difficulty": {"a": MIXED, "b": MIXED},
        "two that win different tasks": {"a": CROSSED, "b": CROSSED[::-1]},
        "two, one ahead on 7 of 8 tasks": LOPSIDED,
        "three, mixed difficulty": dict.fromkeys("abc", MIXED),
        "two, and a third far worse": {"a": EVEN, "b": EVEN, "z": [0.05] * 8},
        "three, and a fourth far worse": {**dict.fromkeys("abc", EVEN), "z": [0.05] * 8},
    }
    for name, chances in equals.items():
        yield f"Equal: {name}", 0.05, equal("a", "b", "c"), chances, {}
    pair = {"a": EVEN, "b": EVEN}
    lose = {"lose": hides_failures}
    yield "Equal: half of one's failures unscored", 0.05, equal("a", "b"), pair, lose
    margins = {
        "mixed difficulty": {"a": around(0.7), "b": around(0.6)},
        "100% against 90%": {"a": [1] * 8, "b": [0.9] * 8},
        "all of it on one task": {"a": [0.9] * 8, "b": [0.9] * 7 + [0.1]},
        "two such variants": {"a": around(0.7), "b": around(0.6), "c": around(0.6)},
    }
    for name, chances in margins.items():
        yield f"At the margin: {name}", 0.05, accepted, chances, {"margin": 0.1}
    chances, options = margins["mixed difficulty"], {"margin": 0.1, **lose}
    yield "At the margin: half of its failures unscored", 0.05, accepted, chances, options


def powers():
    """Each is a name, the right choice, what to simulate, and any target until decided."""
    flat = {"a": [0.9] * 8, "b": [0.6] * 8, "c": [0.3] * 8}
    mixed = {"a": around(0.9), "b": around(0.6), "c": around(0.3)}
    yield "100 and 0%, 5 tasks", "a", {"a": [1] * 5, "b": [0] * 5}, {}, (1, 20)
    yield "90, 60 and 30%, 8 tasks", "a", flat, {}, (0.93, 104)
    yield "The same, mixed difficulty", "a", mixed, {}, (0.93, 104)
    yield "The same, 5% of trials unscored", "a", mixed, {"lose": lambda *_: 0.05}, None
    yield "70 and 50%, 16 tasks", "a", {"a": around(0.7) * 2, "b": around(0.5) * 2}, {}, None
    always = dict.fromkeys("ab", [1] * 8)
    yield "Both 100%, 8 tasks, margin 0.1", "b", always, {"margin": 0.1}, None
    same = dict.fromkeys("ab", around(0.8) * 3)
    yield "Both 80%, 24 tasks, margin 0.1", "b", same, {"margin": 0.1}, None
    yield "Both 80%, 24 tasks, margin 0.2", "b", same, {"margin": 0.2}, None


def simulated(design, chances, rounds, runs, margin=None, **options):
    design = against(design, "a", margin) if margin else design
    return simulate(design, chances, rounds, runs, **options)


def print_errors(runs):
    print(f"| Case | Fixed, 1 repeat | Fixed, 10 | Until decided, {WATCHED} | Promise |")
    print("|---|---|---|---|---|")
    met = True
    for name, promise, is_wrong, chances, options in errors():
        plans = ((FIXED, 1), (FIXED, 10), (SEQUENTIAL, WATCHED))
        rates = [
            share(simulated(design, chances, rounds, runs, **options), is_wrong)
            for design, rounds in plans
        ]
        met &= max(rates) <= promise
        print(f"| {name} | {' | '.join(f'{rate:.1%}' for rate in rates)} | {promise:.0%} |")
    again = simulated(FIXED, {"a": EVEN, "b": EVEN}, WATCHED, runs, first_look=5)
    rate = share(again, equal("a", "b"))
    print(f"\nEqual, 5 repeats, extended until decided or {WATCHED}: {rate:.1%} (promise: 10%)\n")
    return met and rate <= 0.1


def print_powers(runs):
    print("| Case | Fixed: right | Trials | Until decided: right | Median trials | Target |")
    print("|---|---|---|---|---|---|")
    met = True
    for name, right, chances, options, target in powers():
        cells = []
        for design in (FIXED, SEQUENTIAL):
            results = simulated(design, chances, 10, runs, **options)
            rate = share(results, lambda run, right=right: run.choice == right)
            trials = statistics.median(run.trials for run in results)
            cells += [f"{rate:.1%}", f"{trials:g}"]
        met &= not target or (rate >= target[0] and trials <= target[1])
        cells.append(f"{target[0]:.0%}, {target[1]}" if target else "")
        print(f"| {name} | {' | '.join(cells)} |")
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=800, help="for each figure")
    runs = parser.parse_args().runs
    met = print_errors(runs) & print_powers(runs)
    print("\nEvery target is met." if met else "\nA target is missed.")
    sys.exit(not met)


if __name__ == "__main__":
    main()
