import pytest
import yaml

from tests.support.editors.findings import apply_fix, check, findings_of, with_judges, with_keys


def prompt(text):
    return with_keys("").replace(" Fix it.", text)


def judge(*keys):
    return with_judges("\n  ".join(["- label: A", *keys]))


def pattern(text):
    return judge("type: file-contains", "path: a", f"pattern: {text}")


def expected(text):
    return judge("type: json-value", "path: a", "pointer: /a", f"expected: {text}")


def listed(text):
    return judge("type: patch-validation", "testSuite: npm test", f"failToPassTests:{text}")


@pytest.mark.parametrize(
    ("text", "fixed"),
    [
        (prompt(" Fix issue «#387, it's bad»"), "prompt: 'Fix issue #387, it''s bad'\n"),
        (prompt(" Skip lines starting «# in the parser»"), "starting # in the parser'\n"),
        (prompt(" Fix it.  «#387 has more»"), "'Fix it.  #387 has more'"),
        (prompt(" Fix\n  issue «#387 now»"), "'Fix\n  issue #387 now'\n"),
        (prompt("\n  Fix issue\n  «#387 now»"), "\n  'Fix issue\n  #387 now'\n"),
        (prompt(" «#387 says»\n  that add is wrong"), " '#387 says\n  that add is wrong'\n"),
        (with_keys("").replace("Task", "Fix «#3  # a note»"), "'Fix #3'  # a note"),
        (with_judges("- label: Allows a «# sign»\n  command: make"), "'Allows a # sign'"),
        (with_keys("setupCommands:\n- label: A\n  command: grep «#if a.c»"), "'grep #if a.c'"),
        (judge("command: make", "env:", "  STYLE: bold «#fff»"), "'bold #fff'"),
        (pattern("import os  «# noqa»"), "'import os  # noqa'"),
        (pattern('print("a «# b")»'), """'print("a # b")'"""),
        (expected("«#fff»"), "expected: '#fff'"),
        (expected("\n    border: solid «#fff»"), "border: 'solid #fff'"),
        (listed("\n    - closes «#12»"), "- 'closes #12'"),
    ],
)
def test_a_text_that_a_hash_cuts_is_a_warning_with_two_ways_out(text, fixed):
    assert check(text, "cut-by-comment", fixed=fixed).severity == "warning"
    plain = text.replace("«", "").replace("»", "")
    kept = apply_fix(plain, findings_of(plain)[0].fixes[1])
    assert yaml.safe_load(kept) == yaml.safe_load(plain)
    assert findings_of(kept) == []


@pytest.mark.parametrize(
    ("text", "code", "fixed"),
    [
        (pattern("«#include <a.h>»"), "wrong-type", "pattern: '#include <a.h>'\n"),
        (pattern("«## Usage»"), "wrong-type", "pattern: '## Usage'\n"),
        (listed("\n    - «#12 is closed»"), "wrong-type", "- '#12 is closed'\n"),
        (prompt(" Fix «#387 so»\n  that it adds"), "syntax", "'Fix #387 so\n  that it adds'\n"),
        (prompt(" Fix\n  «#387 so»\n  it adds"), "syntax", "'Fix\n  #387 so\n  it adds'\n"),
        (listed(" [closes «#12», b]"), "syntax", "['closes #12', b]"),
        (with_judges("- {label: Fix «#12», command: make}"), "syntax", "'Fix #12', command"),
    ],
)
def test_an_error_that_a_hash_causes_names_it(text, code, fixed):
    check(text, code, "for a comment", fixed=fixed)


@pytest.mark.parametrize(
    "text",
    [
        prompt(" Fix it. # short on purpose"),
        prompt(" Fix it  # short on purpose"),
        prompt(" Fix the bug # TODO: say which"),
        prompt(" 'Fix issue' #387"),
        prompt(" | #387\n  Fix issue #387"),
        prompt(" Port it to C# and see a/b#c\n#387\n# A note"),
        prompt(" # for the agent\n  Fix it"),
        judge("command: make # it's quick", "timeoutMs: 5000 #five seconds", "id: a #b"),
        judge("command: make    #quick", "#cwd: web", "  # and a note"),
        judge("type: test-result #quick", "command: pytest a.py", "format: pytest #x"),
        pattern("def add # the new function (public)"),
        expected("3 #three"),
        expected("# nothing"),
        listed("\n    - adds # the main case\n    #- subtracts\n      #- divides"),
    ],
)
def test_real_comments_are_left_alone(text):
    assert findings_of(text) == []
