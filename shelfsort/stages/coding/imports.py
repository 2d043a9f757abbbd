"""Import decisions on names from a file: all of them as one decision, or none."""

from dataclasses import dataclass
from pathlib import Path

from shelfsort.coding.answers import Answers
from shelfsort.coding.sheets import CODE, Sheet
from shelfsort.stages.coding.sheets import open_sheet
from shelfsort.stages.coding.verdicts import answers, apply_verdicts
from shelfsort.stages.releases.codes import name_key
from shelfsort.stages.releases.decisions import Decision, deciding, record
from shelfsort.store.database import Database, Transaction

NAME = ("name", "product_name", "product")


@dataclass(frozen=True)
class Imported:
    decision: Decision | None
    """None if the file says nothing new."""
    without_code: int
    already_so: int
    overruled: int
    not_seen_yet: int
    conflicts: list[str]
    """Why each name with two codes was left out."""


def import_codes(
    database: Database,
    path: Path,
    who: str,
    encoding: str | None = None,
    skip_conflicts: bool = False,
) -> Imported:
    sheet = open_sheet(path, NAME, CODE, encoding=encoding)
    with deciding(database) as tx:
        said, conflicts = _read(sheet, answers(tx), skip_conflicts)
        standing = {key: answer for key, _, answer in tx.rows("coding.name_verdicts")}
        new = [
            {"name_key": key, "name": text, "answer": answer}
            for key, (_, text, answer) in said.items()
            if standing.get(key) != answer
        ]
        decision = code_names(tx, new, path.name, who)
        seen = tx.value("coding.count_seen_keys", keys=list(said))
    return Imported(
        decision,
        without_code=sum(not line.cells[sheet.require(CODE)] for line in sheet.lines),
        already_so=len(said) - len(new),
        overruled=sum(bool(standing.get(verdict["name_key"])) for verdict in new),
        not_seen_yet=len(said) - seen,
        conflicts=conflicts,
    )


def code_names(
    tx: Transaction, new: list[dict[str, str]], origin: str, who: str
) -> Decision | None:
    if not new:
        return None
    summary = f"coded {len(new):,} name{'s' * (len(new) > 1)} from {origin}"
    decision = record(tx, "code names", summary, who)
    apply_verdicts(tx, decision, new)
    return decision


def _read(
    sheet: Sheet, known: Answers, skip_conflicts: bool
) -> tuple[dict[str, tuple[int, str, str]], list[str]]:
    """The line, name and answer for each name's key, and the conflicts that were left out."""
    name_column, code_column = sheet.require(NAME), sheet.require(CODE)
    said: dict[str, tuple[int, str, str]] = {}
    conflicts: dict[str, str] = {}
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
            why = f"'{name[:100]}' has two codes, {answer} here and {earlier} on line {number}"
            if skip_conflicts:
                conflicts.setdefault(name_key(name), f"line {line.number}: {why}")
            else:
                sheet.fault(line, f"{why} (--skip-conflicts leaves such names out)")
    sheet.refuse_faults()
    return {key: said[key] for key in said if key not in conflicts}, list(conflicts.values())
