"""The range in which a count must lie."""

from dataclasses import dataclass

from arena_ls.text.phrases import counted


@dataclass(frozen=True)
class Bounds:
    least: int = 0
    most: int | None = None

    def __contains__(self, count: int) -> bool:
        return self.least <= count and (self.most is None or count <= self.most)

    def describe(self, noun: str, plural: str = "") -> str:
        if self.most is None:
            return f"at least {counted(self.least, noun, plural)}"
        if self.most == 0 == self.least:
            return f"no {noun}"
        most = counted(self.most, noun, plural)
        if self.least == self.most:
            return f"exactly {most}"
        return f"{self.least:,} to {most}" if self.least else f"at most {most}"
