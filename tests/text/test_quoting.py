import json
import random
import tomllib

import yaml

from arena_ls.pack.syntax.scalars import typed
from arena_ls.text.quoting import double_quoted, yaml_scalar

PARTS = [*"aé_1 .,:/#*!-?'\"\\[]{}&=~\t\n\x7f\x85\u2028\ufeff🙂", "no", "null", ".inf", "e3", "0x"]
_random = random.Random(1)
TEXTS = [*PARTS, *("".join(_random.choices(PARTS, k=_random.randrange(5))) for _ in range(1500))]


def test_a_scalar_reads_back_in_block_and_flow_style_under_both_yaml_versions():
    for text in TEXTS:
        for scalar in {yaml_scalar(text, quote) for quote in ("", "'")}:
            document = f"block: {scalar}\nflow: [{scalar}]"
            assert yaml.load(document, yaml.CSafeLoader) == {"block": text, "flow": [text]}
            assert scalar != text or typed(scalar) == text


def test_double_quotes_suit_json_and_toml_too():
    for text in TEXTS:
        quoted = double_quoted(text)
        assert json.loads(quoted) == tomllib.loads(f"a = {quoted}")["a"] == text
