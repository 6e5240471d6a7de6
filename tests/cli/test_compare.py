import pytest

from arena_ls.results.history.differences import compare_runs
from tests.support.repositories import arena, arena_json
from tests.support.samples.projects import FIX, HAS_FIX


@pytest.mark.slow
def test_a_task_is_compared_after_its_prompt_or_code_changed_but_not_its_judges(project):
    project.pack(HAS_FIX)
    first = project.run(project.agent("mine", ""))
    project.pack(HAS_FIX, prompt="Make add add.")
    project.write({"notes.txt": "Nothing that a judge reads."})
    second = project.run(project.agent("mine", FIX))
    project.pack(HAS_FIX | {"pattern": "return"}, HAS_FIX | {"id": "again"})
    third = project.run("mine")

    found = arena_json("compare", first.folder, second.folder, cwd=project.root)
    assert (found["exploratory"], found["edited"]) == (True, {"task": ["prompt", "snapshot"]})
    [mine] = found["variants"]
    assert (mine["successRate"]["change"], mine["costUsd"]) == (1, None)
    text = " ".join(arena("compare", first.folder, second.folder, cwd=project.root).stdout.split())
    for words in ("from 0% to 100% success", "exploratory", "Differs in", "task (0/1 to 1/1)"):
        assert words in text
    assert [each.reason for each in compare_runs(second, third).left_out] == ["other-judges"]
