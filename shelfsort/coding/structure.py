"""A taxonomy from a file: the official COICOP 2018 or ECOICOP structure, or one's own list."""

import re

from shelfsort.coding import sheets
from shelfsort.coding.sheets import AS_TEXT, Line, Sheet, is_date
from shelfsort.coding.taxonomy import OUTCOMES, Taxon, Taxonomy
from shelfsort.errors import ShelfsortError

CODE = (*sheets.CODE, "id")
TITLE = ("title", "name_en", "title_en", "name", "label", "description", "heading")
PARENT = ("parent_code", "parent")
NOTES = ("includes", "alsoincludes", "also_includes", "inclusionnote", "examples", "keywords")
MAX_CODES = 10_000
MAX_CODE_LENGTH = 100

_TRANSLATION = re.compile(r"(?:name|title|label)_[a-z]{2}")
# Non-durable, semi-durable, durable or service.
_DURABILITY = re.compile(r"\s*\((ND|SD|D|S)\)$")


def read_taxonomy(sheet: Sheet) -> Taxonomy:
    translated = [name for name in sheet.headings if _TRANSLATION.fullmatch(name)]
    code_column, title_column = sheet.require(CODE), sheet.require([*TITLE, *translated])
    parent_column = sheet.column(PARENT) or ""
    if not 0 < len(sheet.lines) <= MAX_CODES:
        raise ShelfsortError(
            f"{sheet.name} has {len(sheet.lines):,} rows; a taxonomy has 1 to {MAX_CODES:,} codes."
        )
    taxa: dict[str, Taxon] = {}
    first: dict[str, Line] = {}
    is_padded = any(re.match(r"0\d", line.cells[code_column]) for line in sheet.lines)
    for line in sheet.lines:
        code, title = line.cells[code_column], " ".join(line.cells[title_column].split())
        earlier = first.setdefault(code.casefold(), line)
        if not code or not title:
            sheet.fault(line, f"the {'title' if code else 'code'} is empty")
        elif is_date(code):
            sheet.fault(line, f"a spreadsheet made the code a date, '{code}', {AS_TEXT}")
        elif is_padded and re.fullmatch(r"[1-9](?:[.,]\d+)?", code):
            sheet.fault(line, f"a spreadsheet made the code a number, '{code}', {AS_TEXT}")
        elif len(code) > MAX_CODE_LENGTH or code.casefold() in OUTCOMES:
            sheet.fault(line, f"'{code[:MAX_CODE_LENGTH]}' cannot be a code")
        elif earlier.cells != line.cells:
            sheet.fault(line, f"'{code}' is also on line {earlier.number}")
        else:
            taxa[code] = Taxon(
                code,
                _DURABILITY.sub("", title),
                line.cells.get(parent_column) or None,
                translations=[line.cells[c] for c in translated if c != title_column],
                notes=[note for column in NOTES for note in _notes(line.cells.get(column, ""))],
            )
    for code, taxon in taxa.items():
        if taxon.parent_code and taxon.parent_code.casefold() not in first:
            sheet.fault(first[code.casefold()], f"the parent '{taxon.parent_code}' is no code here")
        elif taxon.parent_code and taxon.parent_code not in taxa and not sheet.faults:
            sheet.fault(first[code.casefold()], f"the parent '{taxon.parent_code}' is misspelt")
    sheet.refuse_faults()
    taxonomy = Taxonomy.of(taxa.values())
    for code in taxa:
        if taxonomy.taxa[taxonomy.lineage(code)[-1]].parent_code == code:
            sheet.fault(first[code.casefold()], f"'{code}' is its own ancestor")
    sheet.refuse_faults()
    return taxonomy


def _notes(cell: str) -> list[str]:
    """One note per line or bullet. Eurostat's file spells its line ends out."""
    lines = (line.strip(" \t*•-–") for line in re.split(r"\\r|\\n|[\r\n]|_x000D_", cell))
    return [line for line in lines if line and not re.fullmatch(r"(?i)(also )?includes:", line)]
