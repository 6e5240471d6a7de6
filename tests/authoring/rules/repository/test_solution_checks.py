from arena_ls.authoring.analysis import analyse
from arena_ls.authoring.rules.repository.checking import check_repository
from tests.support.samples.projects import BUGGY, FIXED, HAS_FIX, Project, patch


def test_each_faulty_solution_is_named_on_its_line(tmp_path):
    project = Project(tmp_path)
    fix = patch(BUGGY, FIXED)
    plain = fix.replace(b"a/calc.py", b"calc.py.orig").replace(b"b/calc.py", b"calc.py")
    project.write(
        {"fix.patch": fix + b"Only in b: new.py\n", "same.patch": plain, "odd.patch": "2c2\n< a\n"}
    )
    wrong = [{"patch": "same.patch"}, {"patch": "odd.patch"}]
    pack = project.pack(HAS_FIX, referenceSolution={"patch": "fix.patch"}, wrongSolutions=wrong)
    found = check_repository(analyse(pack.text, pack.path.name), pack.path).findings
    assert {pack.text[each.start : each.end]: each.code for each in found} == {
        "fix.patch": "patch-leaves-out-files",
        "same.patch": "idle-wrong-solution",
        "odd.patch": "patch-does-not-apply",
    }
    assert "wrong solution odd.patch does not apply: it is not a unified diff" in found[2].message
