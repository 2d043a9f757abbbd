"""Import decisions on names from a file: all of them as one decision, or none."""

from dataclasses import dataclass
from pathlib import Path

from shelfsort.coding.answers import Answers
from shelfsort.coding.sheets import CODE, Sheet
from shelfsort.stages.coding.sheets import open_sheet
from shelfsort.stages.coding.verdicts import answers, apply_verdicts
from shelfsort.stages.releases.codes import name_key
from shelfsort.stages.releases.decisions import Decision, deciding, record
from shelfsort.store.database import Database

NAME = ("name", "product_name", "product")


@dataclass(frozen=True)
class Imported:
    decision: Decision | None
    """None if the file says nothing new."""
    without_code: int
    already_so: int
    overruled: int
    not_seen_yet: int


def import_codes(database: Database, path: Path, who: str, encoding: str | None = None) -> Imported:
    sheet = open_sheet(path, NAME, CODE, encoding=encoding)
    with deciding(database) as tx:
        said = _read(sheet, answers(tx))
        standing = {key: answer for key, _, answer in tx.rows("coding.name_verdicts")}
        new = [
            {"name_key": key, "name": text, "answer": answer}
            for key, (_, text, answer) in said.items()
            if standing.get(key) != answer
        ]
        decision = None
        if new:
            summary = f"coded {len(new):,} name{'s' * (len(new) > 1)} from {path.name}"
            decision = record(tx, "code names", summary, who)
            apply_verdicts(tx, decision, new)
        seen = tx.value("coding.count_seen_keys", keys=list(said))
    return Imported(
        decision,
        without_code=sum(not line.cells[sheet.require(CODE)] for line in sheet.lines),
        already_so=len(said) - len(new),
        overruled=sum(bool(standing.get(verdict["name_key"])) for verdict in new),
        not_seen_yet=len(said) - seen,
    )


def _read(sheet: Sheet, known: Answers) -> dict[str, tuple[int, str, str]]:
    """The line, name and answer for each name's key."""
    name_column, code_column = sheet.require(NAME), sheet.require(CODE)
    said: dict[str, tuple[int, str, str]] = {}
    for line in sheet.lines:
        name, cell = line.cells[name_column], line.cells[code_column]
        if not cell:
            continue
        try:
            answer = known.read(cell, code_column in line.numeric)
        except ValueError as error:
            sheet.fault(line, str(error))
            continue
        number, _, earlier = said.setdefault(name_key(name), (line.number, name, answer))
        if not name:
            sheet.fault(line, "the name is empty")
        elif earlier != answer:
            sheet.fault(
                line, f"'{name[:100]}' has two codes, {answer} here and {earlier} on line {number}"
            )
    sheet.refuse_faults()
    return said
