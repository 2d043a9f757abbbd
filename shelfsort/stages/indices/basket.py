"""Store weights, and indices made elsewhere. A file is one decision, whole or not at all."""

import pandas as pd

from shelfsort.errors import ShelfsortError
from shelfsort.indices.basket import ALL, Basket
from shelfsort.stages.indices.monthly import listed
from shelfsort.stages.indices.weights import Source, read_baskets, read_series
from shelfsort.stages.releases.decisions import Decision, deciding, record
from shelfsort.stages.releases.release import finish_release
from shelfsort.store.database import Database, Transaction

# A series that moves more in a month where two loads meet is probably on two bases.
SUSPECT_STEP = 1.1


def load_weights(
    database: Database, source: Source, who: str, year: int | None = None
) -> tuple[Decision, list[str]]:
    """Return the decision, and what the person should know."""
    with deciding(database) as tx:
        parents = {row.code: row.parent_code for row in tx.rows("indices.index_taxonomy")}
        shops = {row.folded: row.retailer for row in tx.rows("indices.shops")}
        rows, notes = read_baskets(source, parents, shops, year)
        years = sorted({row[0] for row in rows if row[0]})
        partial = set()
        for each in {row[0] for row in rows}:
            basket = Basket.of(((c, s or "", w) for y, c, s, w in rows if y == each), parents)
            if not basket.parent:
                raise ShelfsortError(
                    f"Every weight in {source.path} lies under a code that weighs 0; correct those."
                )
            partial |= {code for code, share in basket.itemised.items() if share < 1}
        if partial:
            notes += [
                f"The codes below {listed(sorted(partial))} weigh less than it does: the rest "
                "counts as not observed."
            ]
        standing = {row.year for row in tx.rows("indices.standing_weights")}
        if replaced := standing & set(years) if years else standing:
            names = sorted(str(each or "all years") for each in replaced)
            notes += [f"They replace the weights for {listed(names)}."]
        notes += _after_publication(tx, years[0] if years else 0, 1)

        span = " to ".join(dict.fromkeys(map(str, years[:1] + years[-1:]))) or "all years"
        summary = f"loaded {len(rows):,} weights for {span} from {source.path.name}"
        decision = record(tx, "weights", summary, who)
        table = pd.DataFrame(rows, columns=["year", "code", "retailer", "weight"])
        _save(tx, "weight", table.astype({"year": "Int32"}), decision)
    return decision, notes


def load_series(database: Database, source: Source, who: str) -> tuple[Decision, list[str]]:
    """Months that the file lacks keep their stored values, so each month can bring its own."""
    with deciding(database) as tx:
        codes = [row.code for row in tx.rows("indices.index_taxonomy")]
        rows, notes = read_series(source, codes)
        new = pd.DataFrame(rows, columns=["code", "period", "index"])
        old = tx.frame("indices.standing_series")
        old = old[old["is_known"].astype(bool) & old["code"].isin(new["code"])]
        both = old.merge(new, "outer", on=["code", "period"], suffixes=("_old", ""), sort=True)
        _refuse(_skipped_decembers(both), source, "add what is missing and try again")
        notes += _changes(both)
        notes += _check_januaries(tx, both, source)
        if weighted := {row.code for row in tx.rows("indices.standing_weights")} - {ALL}:
            parents = {row.code: row.parent_code for row in tx.rows("indices.index_taxonomy")}
            nodes = Basket.of(((code, "", 1) for code in weighted), parents).parent
            if idle := sorted(set(new["code"]) - set(nodes)):
                notes += [f"With no weight yet, so not in the CPI: {listed(idle)}."]
        first, last = new["period"].min(), new["period"].max()
        if len(
            fresh := both["period"][both["index"].notna() & (both["index"] != both["index_old"])]
        ):
            notes += _after_publication(tx, fresh.min().year, fresh.min().month)

        summary = (
            f"loaded {new['code'].nunique():,} series for {first:%Y-%m} to {last:%Y-%m} from "
            f"{source.path.name}"
        )
        decision = record(tx, "series", summary, who)
        _save(tx, "series_value", new, decision)
    return decision, notes


def _skipped_decembers(values: pd.DataFrame) -> list[str]:
    return [
        f"{code} in {year}-12"
        for code, months in values.groupby("code")["period"]
        for decembers in [{month.year for month in months if month.month == 12}]
        for year in range(months.min().year, months.max().year)
        if year not in decembers
    ]


def _check_januaries(tx: Transaction, both: pd.DataFrame, source: Source) -> list[str]:
    """Refuse a series that starts in a January that would be imputed; warn if it may come to be."""
    firsts = both.drop_duplicates("code")
    new = firsts[firsts["index_old"].isna()][["code", "period"]].to_numpy()
    if not (late := {code: month for code, month in new if month.month == 1}):
        return []
    release = tx.rows("releases.summary")[0].release_id
    months = [row.month for row in tx.rows("indices.months_as_of", release=release, live=False)]
    months += [row.period for row in tx.rows("indices.standing_series") if row.is_known]
    published = [row.last_month for row in tx.rows("indices.publications")]
    # A first month needs no link, and a published one is settled.
    settled = max([min([*months, both["period"].min()]), *published])
    weighted: dict[int, set[str]] = {}
    for row in tx.rows("indices.standing_weights"):
        weighted.setdefault(row.year or 0, set()).update([row.code] * (row.weight > 0))
    missing = [
        f"{code} in {month.year - 1}-12"
        for code, month in late.items()
        if weighted and month > settled
        if code in weighted[max((y for y in weighted if y <= month.year), default=min(weighted))]
    ]
    _refuse(missing, source, "add it, or repeat January's value if there is none")
    starts = listed([f"{code} in {month:%Y-%m}" for code, month in late.items()])
    return [
        f"Series that start in January, with no December to link over: {starts}. If the CPI "
        "starts earlier, that January is imputed; load the December to prevent it."
    ]


def _refuse(decembers: list[str], source: Source, remedy: str) -> None:
    if decembers:
        raise ShelfsortError(
            f"Nothing was taken from {source.path}: years are linked over December, and there "
            f"is no index for {listed(decembers)}; {remedy}."
        )


def _changes(both: pd.DataFrame) -> list[str]:
    is_new = both["index"].notna()
    changed = is_new & both["index_old"].notna() & (both["index"] != both["index_old"])
    notes = [f"Stored values that it changes: {changed.sum():,}."] * bool(changed.any())
    value = both["index"].fillna(both["index_old"]).astype(float)
    step = value / value.groupby(both["code"]).shift()
    is_step = (is_new != is_new.shift()) & ((step > SUSPECT_STEP) | (step < 1 / SUSPECT_STEP))
    if steps := [f"{row.code} in {row.period:%Y-%m}" for row in both[is_step].itertuples()]:
        notes += [
            f"A step of over {SUSPECT_STEP - 1:.0%} where old and new meet: {listed(steps)}. "
            "If the base has changed, load the whole series on the new one."
        ]
    return notes


def _after_publication(tx: Transaction, year: int, month: int) -> list[str]:
    return [
        f"The CPI is published up to {row.last_month:%Y-%m} and stays so; only later months change."
        for row in tx.rows("indices.publications")[-1:]
        if (year, month) <= (row.last_month.year, row.last_month.month)
    ]


def _save(tx: Transaction, table: str, rows: pd.DataFrame, decision: Decision) -> None:
    taxonomy = tx.value("coding.active_taxonomy")
    tx.copy(table, rows.assign(decision_id=decision.decision_id, taxonomy_id=taxonomy))
    finish_release(tx, decision.release)
