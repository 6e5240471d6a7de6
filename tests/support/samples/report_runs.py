"""Stored runs of the shapes that every report must cope with."""

import random
from datetime import timedelta

from arena_ls.results.records.evidence import Evidence
from arena_ls.results.usage import Cost, Tokens, TraceEvent
from tests.support.samples.runs import START, judge, repeats, run, store, task, trial, variant

HOSTILE = (
    "=1+1 </pre></style><script>document.title='ran'</script><img src=x onerror=alert(1)> "
    '" onclick="x ]]> &amp; {{ 7 * 7 }} | ``` [a](http://127.0.0.1/) @someone '
    "\x00\x1b[2J\u202e\ufffe"
)
PATCH = """\
diff --git a/app.py b/app.py
index 1111111..2222222 100644
--- a/app.py
+++ b/app.py
@@ -1,3 +1,4 @@
 def add(a, b):
-    return a - b
+    return a + b
+    # mended
 # end
"""


def new_file(path, lines):
    body = "".join(f"+{line}\n" for line in lines)
    return (
        f"diff --git a/{path} b/{path}\nnew file mode 100644\n--- /dev/null\n+++ b/{path}\n"
        f"@@ -0,0 +1,{len(lines)} @@\n{body}"
    )


def trace(calls, *, every_ms=2000, result="1 passed"):
    events = [TraceEvent(kind="reasoning", text="The sign is wrong.")]
    for number in range(calls):
        at, call = every_ms * (number + 1), {"call_id": f"call-{number}"}
        arguments = {"command": f"pytest -k case_{number}"}
        events += [
            TraceEvent(kind="tool-call", at_ms=at, tool="shell", arguments=arguments, **call),
            TraceEvent(kind="tool-result", at_ms=at + every_ms // 2, text=result, **call),
        ]
    return [*events, TraceEvent(kind="message", at_ms=every_ms * (calls + 1), text="Mended it.")]


def mixed(folder):
    """Interrupted, with every outcome, known and estimated costs, and a variant that is missing."""
    evidence = Evidence(kind="test", message="2 != 4", detail="assert add", path="t.py", line=3)
    tokens = Tokens(input=100, cache_read=20, cache_write=3, output=7, quality="known")
    record = run(
        trial("careful", usd=0.42, tokens=tokens),
        trial(
            "careful",
            usd=0.5,
            tokens=tokens,
            judges=[judge(), judge("style", "failed", critical=False)],
        ),
        trial("careful", ending="rate-limit", message="429 from the provider", judges=[]),
        trial("hasty", judges=[judge("check", "failed", evidence=[evidence])]),
        trial("hasty", ending="timed-out", cost=Cost(usd=0.25, quality="estimated")),
        trial("absent", ending="preflight", message="Not installed.", judges=[], duration_ms=None),
        variants=[
            variant("careful", model="large", version="1.2"),
            variant("hasty", model="small", version="1.2"),
            variant("absent", state="missing"),
        ],
        tasks=[task(pack_path="/home/someone/shop/fix-it.taskpack.yaml")],
        repository="/home/someone/shop",
        state="interrupted",
    )
    patches = {"careful": PATCH, "hasty": PATCH.replace("a + b", "a * b")}
    return store(folder, record, patches=patches, traces={"careful": trace(3), "hasty": trace(1)})


def hostile(folder, text=HOSTILE):
    """The text stands wherever a pack or an agent can put words."""
    evidence = Evidence(kind="output", message=text, detail=text, path=text)
    failed = judge(text, "failed", message=text, evidence=[evidence], remedy=text)
    facts = {"task": text, "judges": [failed], "model": text, "teardown_failures": [text]}
    record = run(
        trial(text, ending="crashed", message=text, protected_edits=[text], **facts),
        tasks=[task(text, title=text, baseline=[failed])],
        variants=[variant(text, model=text, version=text, command=[text])],
        repository=text,
    )
    events = [
        TraceEvent(kind="message", text=text),
        TraceEvent(kind="tool-call", tool=text, arguments={text: text}),
        TraceEvent(kind="tool-result", text=text),
    ]
    return store(folder, record, patches={text: new_file(text, [text])}, traces={text: events})


def suite(folder, tasks=7, repeat=3):
    """`steady` does better than `shaky` on every task."""
    trials = [
        one
        for number in range(tasks)
        for agent, successes in (("shaky", number % repeat), ("steady", repeat))
        for one in repeats(agent, successes, repeat, task=f"task-{number}")
    ]
    return store(folder, run(*trials), patches={"steady": PATCH}, traces={"steady": trace(2)})


def team(folder, tasks=50, agents=("large", "medium", "small"), repeat=3, **fields):
    """Tasks of mixed difficulty. Each variant is cheaper, quicker and weaker than the last."""
    draw, trials = random.Random(1), []
    for number in range(tasks):
        difficulty = draw.choice([-1, 0.1, 0.2, 0.3, 0.5, 2])
        for place, agent in enumerate(agents):
            for _ in range(repeat):
                facts = {
                    "task": f"fix-the-parser-{number}",
                    "usd": round(draw.uniform(0.8, 1.2) / (place + 1) ** 2, 3),
                    "duration_ms": round(draw.uniform(200_000, 300_000) / (place + 1)),
                }
                if draw.random() > difficulty + 0.12 * place:
                    trials.append(trial(agent, **facts))
                else:
                    ways = [{}, {}, {"ending": "timed-out"}, {"changed_files": []}]
                    trials.append(trial(agent, "failed", **facts | draw.choice(ways)))
    patches = dict.fromkeys(agents, PATCH)
    return store(folder, run(*trials, **fields), patches=patches, traces={agents[0]: trace(2)})


def huge(folder):
    patch = new_file("a.lock", [f"line {n}" for n in range(100_000)]) + PATCH
    patch += new_file("bundle.js", ["x" * 1_000_000])
    noisy = [Evidence(kind="output", message=f"n{n}", detail="y" * 20_000) for n in range(200)]
    record = run(trial(judges=[judge("check", "failed", evidence=noisy)], duration_ms=900_000))
    events = trace(4000, every_ms=200, result="z" * 1000)
    return store(folder, record, patches={"a": patch}, traces={"a": events})


def history(folder):
    """`a` improves over six days, and changes its model on the fifth."""
    for day, successes in enumerate((0, 1, 1, 3, 4, 4)):
        record = run(
            *repeats("a", successes, 4, usd=0.3),
            *repeats("b", 2, 4),
            variants=[variant("a", model="new" if day >= 4 else "old"), variant("b")],
            run_id=f"2026030{day + 1}-093000-a1b2",
            created_at=START + timedelta(days=day),
        )
        store(folder, record)
    return folder
