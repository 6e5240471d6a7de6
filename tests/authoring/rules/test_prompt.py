"""`draft-prompt` and `unstated-expectation`, with their fixes, however the pack is written."""

import json
from pathlib import Path

import pytest

from arena_ls.authoring.analysis import analyse
from arena_ls.authoring.rules.repository.checking import check_repository
from arena_ls.pack.drafts import marked_as_draft
from arena_ls.pack.identity import judging_fingerprint
from arena_ls.pack.load import load_pack
from tests.support.editors.findings import apply_fix
from tests.support.repositories import commit, write
from tests.support.samples.limits import HIDDEN, PACK, limits_with_pack

PROMPT = "prompt: Refuse negative sizes.\n"
AS_JSON = load_pack(Path("a.yaml"), PACK).pack.model_dump(by_alias=True, exclude_defaults=True)
SPELLINGS = {
    "plain": PACK.replace(PROMPT, "prompt: Refuse negative sizes.  # short\n"),
    "quoted": PACK.replace(PROMPT, "prompt: 'Refuse negative sizes.'\n"),
    "block": PACK.replace(PROMPT, "prompt: |\n    Refuse\n    negative sizes.\n\n# Next\n"),
    "crlf": PACK.replace(PROMPT, "prompt: >-\n  Refuse negative sizes.\n").replace("\n", "\r\n"),
    "last": PACK.replace(PROMPT, "") + "prompt: |\n  Refuse negative sizes.",
    "json": json.dumps(AS_JSON, indent=2),
}


def name_of(spelling):
    return "a.taskpack.json" if spelling == "json" else "a.taskpack.yaml"


def drafts(text, name):
    return [each for each in analyse(text, name).findings if each.code == "draft-prompt"]


def unstated(text, path):
    found = check_repository(analyse(text, path.name), path).findings
    assert {each.code for each in found} <= {"unstated-expectation"}
    return found


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return limits_with_pack(tmp_path_factory.mktemp("limits")).parent


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_draft_is_one_until_it_is_edited_or_accepted(spelling):
    text, name = SPELLINGS[spelling], name_of(spelling)
    plain = load_pack(Path(name), text)
    draft = marked_as_draft(plain)
    assert drafts(text, name) == []
    assert judging_fingerprint(draft.pack) == judging_fingerprint(plain.pack)

    [found] = drafts(draft.text, name)
    assert apply_fix(draft.text, found.fixes[0]) == text
    assert drafts(draft.text.replace("negative sizes", "negative  sizes"), name)
    rewritten = draft.text.replace("negative sizes", "sizes below zero")
    assert drafts(rewritten, name) == []
    assert drafts(marked_as_draft(load_pack(Path(name), rewritten)).text, name)


@pytest.mark.parser
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_fix_states_what_the_hidden_test_needs(folder, spelling):
    text, path = SPELLINGS[spelling], folder / name_of(spelling)
    name, message = unstated(text, path)
    assert "needs the name `SizeError` (test_hidden.py:6)" in name.message
    assert "needs the text `size -1 is below zero`" in message.message
    assert text[name.start : name.end].strip('"') == "prompt"

    one, both = (apply_fix(text, fix) for fix in name.fixes)
    assert [each.message for each in unstated(one, path)] == [message.message]
    assert unstated(both, path) == []
    before, after = (load_pack(path, each).pack for each in (text, both))
    assert after.prompt.startswith(before.prompt.strip())
    assert after.model_copy(update={"prompt": before.prompt}) == before
    assert ("\r" in text) == (both.count("\r\n") == both.count("\n"))


@pytest.mark.parser
@pytest.mark.parametrize(("entry", "is_needed"), [("", False), (", testsOnly: true", True)])
def test_what_a_hidden_file_brings_is_not_asked_of_the_agent(tmp_path, entry, is_needed):
    base = commit(tmp_path, {"samples.py": "\n"})
    test = "def test_a():\n    assert samples.big_sample()\n"
    fix = commit(tmp_path, {"samples.py": "def big_sample(): pass\n", "test_hidden.py": test})
    hidden = f"{{commit: '{fix}', paths: [test_hidden.py]}}, "
    hidden += f"{{commit: '{fix}', paths: [samples.py]{entry}}}"
    text = PACK.replace("{directory: hidden}", hidden).replace("limits.py", "samples.py")
    text = text.replace("patch: fix.patch", f"commit: '{fix}'") + f"baseCommit: '{base}'\n"
    path = tmp_path / "a.taskpack.yaml"
    found = check_repository(analyse(text, path.name), path).findings
    assert any("big_sample" in each.message for each in found) == is_needed


@pytest.mark.parser
def test_committed_answers_are_no_part_of_the_snapshot_but_documents_are(tmp_path):
    path = limits_with_pack(tmp_path)
    base = commit(tmp_path, {"NOTES.md": "A bad size raises SizeError."})
    for text in (PACK, f"{PACK}baseCommit: '{base}'\n"):
        [found] = unstated(text, path)
        assert "is below zero" in found.message
    write(tmp_path, {"hidden/test_hidden.py": HIDDEN.replace("size -1 is below zero", "")})
    assert unstated(PACK, path) == []
