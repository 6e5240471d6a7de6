import subprocess
import sys

OURS = "import arena_ls.server.transport.protocol_types as ours; ours.import_protocol_types()"
OBSERVE = """
import attrs
from lsprotocol import converters, types

print(attrs.define.__module__)
for cls in types.ALL_TYPES_MAP.values():
    if isinstance(cls, type) and attrs.has(cls):
        print(cls, cls.__hash__, [(each.name, each.default) for each in attrs.fields(cls)])

def diagnostic(message):
    return types.Diagnostic(types.Range(types.Position(1, 2), types.Position(3, 4)), message)

converter, one = converters.get_converter(), diagnostic("one")
print(one, one == diagnostic("one"), one == diagnostic("two"), one == "one")
print(one.range.start < one.range.end, converter.unstructure(one))
print(converter.structure(converter.unstructure(one), types.Diagnostic) == one)
try:
    one.range.start.line = -1
except ValueError as error:
    print(error)
"""


def test_the_types_behave_as_those_of_a_plain_import():
    def observed(program):
        return subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()

    plain = observed(OBSERVE)
    assert len(plain) > 500
    assert observed(OURS + OBSERVE) == plain
