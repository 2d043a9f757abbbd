"""The model-written catalogue of invented products that the demo's shops stock."""

import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files


@dataclass(frozen=True)
class Pack:
    """`count` units, each of `amount` grams, millilitres or items."""

    count: int
    amount: int
    unit: str

    @classmethod
    def parse(cls, text: str) -> "Pack":
        [(count, amount, unit)] = re.findall(r"^(?:(\d+) x )?([\d.]+) ?(\w+)$", text)
        scale, unit = {"kg": (1000, "g"), "l": (1000, "ml")}.get(unit, (1, unit))
        return cls(int(count or 1), round(float(amount) * scale), unit)

    @property
    def total(self) -> int:
        return self.count * self.amount

    def text(self, gap: str) -> str:
        if self.unit == "pack":
            return f"{self.amount} Pack"
        each = f"{self.amount}{gap}{self.unit}"
        if self.amount >= 1000:
            each = f"{self.amount / 1000:g}{gap}{'kg' if self.unit == 'g' else 'L'}"
        return f"{self.count} x {each}" if self.count > 1 else each


@dataclass(frozen=True)
class Kind:
    name: str
    price: float
    """In pounds, for the first of `packs`."""
    packs: list[Pack]
    varieties: list[str]
    brands: list[str]
    may_shrink: bool


def read_kinds() -> list[Kind]:
    aisles = tomllib.loads(files("shelfsort.demo").joinpath("catalogue.toml").read_text("utf-8"))
    return [
        Kind(
            name,
            price,
            [Pack.parse(size) for size in sizes.split("|")],
            varieties.split("|"),
            aisle["brands"],
            may_shrink=name not in aisle.get("fixed", ()),
        )
        for aisle in aisles.values()
        for name, (price, sizes, varieties) in aisle["kinds"].items()
    ]
