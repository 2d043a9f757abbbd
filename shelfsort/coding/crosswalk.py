"""What one taxonomy's codes become in another."""

from collections import defaultdict
from dataclasses import dataclass

from shelfsort.coding.sheets import AS_TEXT, Sheet, is_date
from shelfsort.coding.taxonomy import Taxonomy
from shelfsort.errors import ShelfsortError

OLD = ("old_code", "old", "from_code", "from")
NEW = ("new_code", "new", "to_code", "to")
# ECOICOP and COICOP 2018 share about half of their codes, with other meanings.
SAME_EDITION = 0.9


@dataclass(frozen=True)
class Heirs:
    codes: frozenset[str] = frozenset()
    is_certain: bool = False


Mapping = dict[str, Heirs]


def by_likeness(old: Taxonomy, new: Taxonomy) -> Mapping:
    """Without a crosswalk, a code carries over if its title is the same, or the edition is."""
    shared = old.taxa.keys() & new.taxa.keys()
    comparable = [code for code in old.taxa if old.lineage(code)[-1] in shared]
    deepest = max(taxon.level for taxon in new.taxa.values())
    comparable = [code for code in comparable if old.taxa[code].level <= deepest]
    is_same = len(shared) >= SAME_EDITION * (len(comparable) or len(old.taxa))
    return {
        code: Heirs(frozenset([code]), True)
        for code in shared
        if is_same or old.taxa[code].title.casefold() == new.taxa[code].title.casefold()
    }


def then(first: Mapping, second: Mapping) -> Mapping:
    found = {}
    for code, heirs in first.items():
        onward = [second.get(heir, Heirs()) for heir in heirs.codes]
        codes = frozenset().union(*(each.codes for each in onward))
        # A split may join again, but a lone heir that was in doubt has lost a sibling.
        is_whole = heirs.is_certain or len(heirs.codes) > 1
        is_certain = is_whole and len(codes) == 1 and all(each.is_certain for each in onward)
        found[code] = Heirs(codes, is_certain)
    return found


def read_crosswalk(sheet: Sheet, old: Taxonomy, new: Taxonomy) -> Mapping:
    """Codes finer than a taxonomy's are cut to it. An old code with several new ones is a split."""
    columns = [
        sheet.column(named) or _column_of(sheet, taxonomy, named[0])
        for named, taxonomy in ((OLD, old), (NEW, new))
    ]
    if columns[0] == columns[1]:
        raise ShelfsortError(
            f"Cannot tell which codes in {sheet.name} are the old ones; head the columns "
            "'old_code' and 'new_code'."
        )
    heirs = defaultdict(set)
    for line in sheet.lines:
        was, becomes = (line.cells[column] for column in columns)
        if is_date(was) and not _cut(was, old):
            sheet.fault(line, f"a spreadsheet made the code a date, '{was}', {AS_TEXT}")
        elif becomes and not _cut(becomes, new):
            sheet.fault(line, f"the code '{becomes}' is unknown in the new taxonomy")
        elif becomes and (code := _cut(was, old)):
            heirs[code].add(_cut(becomes, new))
    sheet.refuse_faults()
    if not heirs:
        raise ShelfsortError(
            f"{sheet.name} has no old code of the active taxonomy; load the old edition first."
        )
    return {code: Heirs(frozenset(codes), len(codes) == 1) for code, codes in heirs.items()}


def _cut(code: str, taxonomy: Taxonomy) -> str:
    """The code itself, or the finest code that it extends; '' if there is none."""
    if code in taxonomy.taxa:
        return code
    while code and code not in taxonomy.taxa:
        code = code.rpartition(".")[0]
    return "" if code in taxonomy.parents else code


def _column_of(sheet: Sheet, taxonomy: Taxonomy, wanted: str) -> str:
    def known(column: str) -> int:
        return sum(bool(_cut(line.cells[column], taxonomy)) for line in sheet.lines)

    best = max(sheet.headings, key=known)
    return best if known(best) else sheet.require([wanted])
