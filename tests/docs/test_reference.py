import re

from arena_ls.judges.types.compilation import MARKERS
from arena_ls.pack.schema import pack_schema
from arena_ls.pack.syntax import limits
from arena_ls.results.caveats.catalogue import CODES
from scripts.generate import generated_files
from tests.support.manual import DOCS
from tests.support.repositories import PROJECT


def page(name):
    return (DOCS / "reference" / name).read_text("utf-8")


def test_generated_files_are_current():
    files = generated_files().items()
    stale = [name for name, text in files if (PROJECT / name).read_text("utf-8") != text]
    assert not stale, "Run `make generate`"


def test_every_key_and_limit_of_a_pack_is_named():
    text = page("packs/keys.md") + page("packs/pack-format.md")
    schema = pack_schema()
    maps = [schema, schema["definitions"]["Step"], schema["definitions"]["Metadata"]]
    assert [key for each in maps for key in each["properties"] if f"`{key}`" not in text] == []
    for limit in (limits.MAX_CHARACTERS, limits.MAX_DEPTH, limits.MAX_VALUES, limits.MAX_PIECES):
        assert f"| {limit:,}" in text


def test_every_build_file_is_named():
    assert [name for name in MARKERS if f"`{name}`" not in page("packs/judging.md")] == []


def test_the_caveats_are_those_of_the_catalogue_in_its_order():
    codes = re.findall(r"^\| `([\w-]+)` \|", page("runs/caveats.md"), re.MULTILINE)
    assert codes == ["code", *CODES]
