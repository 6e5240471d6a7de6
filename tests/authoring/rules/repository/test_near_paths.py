import pytest

from arena_ls.authoring.rules.repository.near_paths import KnownFiles
from arena_ls.pack.dialects.globs import matches

GLOBS = ["src/**", "./src/*.py", "src/a/b|top.py", "!src/**", "{src/a,lib}/*", "src/@(a|b)/*"]
GLOBS += ["s*/**", "src/a+/*", "**/b", "src/(x)/[id].py", "!(lib)/*", "src/\\(x\\)/*"]


@pytest.mark.parametrize("path", ["src", "src/a.py", "src/a/b", "src/(x)/[id].py", "top.py"])
def test_searching_by_a_globs_first_folders_misses_no_match(path):
    known = KnownFiles([path])
    assert [glob for glob in GLOBS if known.has_match(glob) != matches(glob, path)] == []
