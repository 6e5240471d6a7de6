import json
import re

import pytest
import yaml
from jsonschema import Draft7Validator
from jsonschema.validators import validator_for

from arena_ls.authoring.rules.catalogue import rules_by_topic
from arena_ls.pack.bundled import SCHEMAS, core_packs
from arena_ls.pack.schema import pack_schema
from tests.support.editors.findings import findings_of, with_judges
from tests.support.repositories import PROJECT


@pytest.mark.parametrize("name", ["taskpack", "arena-toml", "run"])
def test_each_schema_is_valid_under_its_draft(name):
    schema = json.loads((SCHEMAS / f"{name}.schema.json").read_text("utf-8"))
    validator_for(schema, default=None).check_schema(schema)


def test_a_generic_validator_accepts_the_bundled_packs():
    assert core_packs()
    for path in core_packs().values():
        Draft7Validator(pack_schema()).validate(yaml.safe_load(path.read_text("utf-8")))


@pytest.mark.parametrize(
    ("judge", "errors"),
    [
        ("{label: A, command: make, env: {PORT: 80}, x-note: 1}", 0),
        ("{label: A, command: make, path: a}", 1),
        ("{label: A, type: glob}", 1),
        ("{label: A, type: globb, pattern: a}", 1),
        ("{label: A, type: file-count, pattern: a}", 1),
        ("{label: A, type: compilation, cwd: null}", 1),
    ],
)
def test_a_generic_validator_checks_only_the_branch_that_the_type_selects(judge, errors):
    text = with_judges(f"- {judge}")
    assert len(list(Draft7Validator(pack_schema()).iter_errors(yaml.safe_load(text)))) == errors
    assert len(findings_of(text)) == errors


def test_every_rule_in_the_source_is_documented_under_its_own_code():
    sources = (path.read_text("utf-8") for path in (PROJECT / "arena_ls").rglob("*.py"))
    defined = [code for text in sources for code in re.findall(r'= Rule\(\s*"([\w-]+)"', text)]
    documented = [rule.code for rules in rules_by_topic().values() for rule in rules]
    assert sorted(defined) == sorted(set(documented))
