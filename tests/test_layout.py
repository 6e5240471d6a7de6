"""What keeps the source easy to find one's way in."""

import re
from collections import Counter, defaultdict
from pathlib import Path

import arena_ls

SOURCE = Path(arena_ls.__file__).parent
MODULES = [
    path.relative_to(SOURCE)
    for path in SOURCE.rglob("*.py")
    if not path.is_relative_to(SOURCE / "taskpacks")
]


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for module in MODULES:
        for name in re.findall(r"(?m)^class ([A-Z]\w*)", (SOURCE / module).read_text("utf-8")):
            homes[name].append(module.as_posix())
    assert {name: modules for name, modules in homes.items() if len(modules) > 1} == {}


def test_a_folder_holds_about_a_dozen_modules_at_most():
    sizes = Counter(module.parent.as_posix() for module in MODULES if module.stem != "__init__")
    del sizes["judges/types"]  # One module for each judge type of the pack format.
    assert {folder: size for folder, size in sizes.items() if size > 14} == {}
