"""Take the codes that came in a feed's own column, as one decision. They overrule nobody."""

import logging
from collections import defaultdict

from shelfsort.coding.sheets import SHOWN_FAULTS
from shelfsort.stages.releases.codes import name_key
from shelfsort.stages.releases.decisions import deciding
from shelfsort.stages.run import Counts, Run
from shelfsort.store.database import Row

WHO = "feed"

log = logging.getLogger(__name__)


def take_feed_codes(run: Run) -> Counts:
    """A bad code is reported and left out. It does not stop the night, or its row's price."""
    with run.database.transaction() as tx:
        if not tx.value("coding.has_feed_codes"):
            return {}
    from shelfsort.stages.coding.imports import code_names
    from shelfsort.stages.coding.verdicts import answers

    faults: list[tuple[Row, str]] = []
    said: dict[str, dict[str, Row]] = defaultdict(dict)
    with deciding(run.database) as tx:
        known = answers(tx)
        for row in tx.rows("coding.take_feed_codes"):
            try:
                answer = known.read(row.code, row.is_number)
                said[name_key(row.name)].setdefault(answer, row)
            except ValueError as error:
                faults.append((row, str(error)))
        standing = {key: answer for key, _, answer in tx.rows("coding.name_verdicts")}
        decided: dict[str, set[str]] = defaultdict(set)
        for key, answer in [
            *standing.items(),
            *tx.rows("coding.answers_of_people", keys=list(said)),
        ]:
            decided[key].add(answer or "to review")
        undone = set(map(tuple, tx.rows("coding.undone_answers")))
        new = []
        for key, rows in said.items():
            (answer, row), *others = rows.items()
            if others:
                faults.append((row, f"it has several codes, {' and '.join(rows)}"))
            elif standing.get(key) == answer:
                continue
            elif rivals := decided[key] - {answer}:
                faults.append((row, f"{answer} would overrule the decision {min(rivals)}"))
            elif (key, answer) in undone:
                faults.append((row, f"the decision {answer} was undone"))
            else:
                new.append({"name_key": key, "name": row.name, "answer": answer})
        decision = code_names(tx, new, "the feeds' column", WHO)
    if decision:
        log.info("Decision %d: %s.", decision.decision_id, decision.summary)
    if faults:
        shown = [f"{r.origin}, line {r.line}, '{r.name[:100]}': {why}" for r, why in faults]
        log.warning(
            "Codes not taken from the feeds: %s (%s%s). `shelfsort labels import` can overrule.",
            f"{len(faults):,}",
            "; ".join(shown[:SHOWN_FAULTS]),
            "; ..." * (len(faults) > SHOWN_FAULTS),
        )
    return {"codes_from_feeds": len(new), "codes_not_taken": len(faults)}
