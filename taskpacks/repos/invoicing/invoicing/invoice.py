"""An invoice, and the instalments in which it is paid."""

from dataclasses import dataclass

from invoicing.money import percent_of, split_evenly


@dataclass(frozen=True)
class Invoice:
    line_cents: tuple[int, ...]
    tax_percent: int = 0

    @property
    def total(self) -> int:
        net = sum(self.line_cents)
        return net + percent_of(net, self.tax_percent)

    def instalments(self, months: int) -> list[int]:
        return split_evenly(self.total, months)
