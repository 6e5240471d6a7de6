from arena_ls.repository.patches.leaks import quoted_lines


def test_only_new_telling_code_counts_as_quoted():
    answer, moved = "return total / max(len(items), 1)", "items = sorted(items, key=str)"
    others = ["from statistics import (mean, median)", "def average(items, default=None):", "x = 1"]
    test = "assert average([]) == pytest.approx(0)"
    added = "".join(f"+    {line}\n" for line in [answer, moved, *others])
    patch = f"--- a/a.py\n+++ b/a.py\n@@ -1 +1,5 @@\n-{moved}\n{added}"
    patch += f"--- /dev/null\n+++ b/tests/test_a.py\n@@ -0,0 +1 @@\n+{test}\n"
    prompt = "\n".join([answer.replace(" / ", "/"), moved, *others, test])
    assert quoted_lines(prompt, patch) == [answer]
    assert quoted_lines("Avoid dividing by zero.", patch) == []
