"""What tox's default environment installs, sets and runs."""

import re

from arena_ls.ecosystems.manifests import strings, table
from arena_ls.ecosystems.protocols import FileTree
from arena_ls.ecosystems.python.probes import package_name
from arena_ls.ecosystems.python.projects.requirements import ini, lines, required_by
from arena_ls.ecosystems.versions import numbers


class ToxEnvironment:
    def __init__(self, tree: FileTree) -> None:
        self._tree = tree
        settings = table(tree.toml("pyproject.toml"), "tool", "tox") or tree.toml("tox.toml")
        text = tree.text("tox.ini") or str(settings.get("legacy_tox_ini", ""))
        self._settings = {
            key: "\n".join(strings(value)) for key, value in table(settings, "env_run_base").items()
        }
        for key, value in ini(text).get("testenv", {}).items():
            self._settings[key] = re.sub(
                r"\{(toxinidir|tox_root)\}", ".", value.replace("{/}", "/")
            )

    @property
    def requirements(self) -> list[str]:
        text = self._settings.get("deps", "")
        files = re.findall(r"(?m)^-r\s*(\S+)", text)
        # Of a matrix such as `django22: Django~=2.2`, the newest version goes with a recent Python.
        matrix = re.findall(r"(?m)^(?!py\d|pypy)[a-z]+-?(\d[\d.]*)\s*:(.*)", text)
        ordered = sorted(matrix, key=lambda entry: numbers(entry[0]))
        newest = {package_name(each): each for _, line in ordered for each in lines(line)}
        listed = [each for path in files for each in required_by(self._tree, path)]
        return [*lines(text), *listed, *newest.values()]

    @property
    def extras(self) -> list[str]:
        return lines(self._settings.get("extras", "").replace(",", "\n"))

    @property
    def commands(self) -> str:
        return self._settings.get("commands", "")

    @property
    def django_settings(self) -> str | None:
        text = self._settings.get("setenv", "") + self._settings.get("set_env", "")
        found = re.search(r"(?m)^DJANGO_SETTINGS_MODULE\s*=\s*([\w.]+)$", text)
        return found[1] if found else None
