"""Reads the POMs of a build as far as their text goes, without their outside parents."""

import posixpath
import re
from collections.abc import Callable, Iterable
from xml.etree.ElementTree import Element, ParseError, fromstring

POM = "pom.xml"

_MOST_MODULES = 5000


class Pom:
    """One that is missing or malformed reads as empty."""

    def __init__(self, text: str) -> None:
        # Starting at the root element drops any DOCTYPE, and with it its entities.
        start = re.search(r"<project[\s>]", text)
        body = re.sub(r"&(?!#|amp;|lt;|gt;)\w+;", "", text[start.start() :]) if start else ""
        try:
            self._root = fromstring(body)
        except (ParseError, ValueError):
            self._root = Element("project")
        for element in self._root.iter():
            element.tag = element.tag.rpartition("}")[2]

    @property
    def artifact(self) -> str:
        return self._root.findtext("artifactId", "").strip()

    @property
    def properties(self) -> dict[str, str]:
        return {each.tag: (each.text or "").strip() for each in self._root.findall("properties/*")}

    def texts(self, path: str) -> list[str]:
        return _texts(self._root.findall(path))

    def of_plugin(self, plugin: str, path: str) -> list[str]:
        """Leaves out profiles, which may not be active."""
        plugins = self._root.findall("build//plugin")
        chosen = (each for each in plugins if each.findtext("artifactId", "").strip() == plugin)
        return _texts(found for each in chosen for found in each.findall(path))


def reactor(start: str, read: Callable[[str], str]) -> dict[str, Pom]:
    """The build that starts at this POM or folder, by folder. It has every profile's modules."""
    return _walk(start, read, ".//")


def reactor_without_profiles(start: str, read: Callable[[str], str]) -> dict[str, Pom]:
    return _walk(start, read, "./")


def _walk(start: str, read: Callable[[str], str], where: str) -> dict[str, Pom]:
    modules: dict[str, Pom] = {}
    pending = [start]
    while pending and len(modules) < _MOST_MODULES:
        path = posixpath.normpath(pending.pop(0).replace("\\", "/"))
        path = path if path.endswith(".xml") else posixpath.normpath(f"{path}/{POM}")
        folder = posixpath.dirname(path) or "."
        if folder not in modules and (text := read(path)):
            modules[folder] = pom = Pom(text)
            names = pom.texts(f"{where}modules/module") + pom.texts(f"{where}subprojects/*")
            pending += [f"{folder}/{name}" for name in names]
    return modules


def resolved(texts: Iterable[str], poms: Iterable[Pom]) -> list[str]:
    """With properties replaced. The first POM to define one wins."""
    properties = {name: value for pom in [*poms][::-1] for name, value in pom.properties.items()}
    values = list(texts)
    for _ in range(3):
        values = [
            re.sub(r"\$\{([^{}]+)\}", lambda use: properties.get(use[1], use[0]), value[:500])
            for value in values
        ]
    return values


def _texts(elements: Iterable[Element]) -> list[str]:
    return [text for each in elements if (text := (each.text or "").strip())]
