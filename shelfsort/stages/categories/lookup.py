"""Find a name or a category from what a person typed."""

from shelfsort.errors import ShelfsortError
from shelfsort.store.database import Row, Transaction


def find_name(tx: Transaction, text: str) -> Row:
    """A published name: this one, or the only one that contains it."""
    matches = tx.rows("categories.find_names", name=text)
    same = [match for match in matches if match.name.casefold() == text.casefold()]
    if same or len(matches) == 1:
        return (same or matches)[0]
    if not matches:
        raise ShelfsortError(f"No published name contains '{text}'; pub.product lists the names.")
    some = "; ".join(match.name for match in matches[:5])
    raise ShelfsortError(f"Several names contain '{text}' ({some}); give one in full.")


def find_category(tx: Transaction, wanted: str | int) -> Row:
    """A live category, by id or by label in any letter case."""
    live = tx.rows("categories.live_categories")
    typed = str(wanted).strip().casefold()
    found = [row for row in live if str(row.category_id) == typed]
    found = found or [row for row in live if row.label.casefold() == typed]
    if found[1:]:  # An earlier version could leave two with one label.
        ids = " and ".join(map(str, sorted(row.category_id for row in found)))
        raise ShelfsortError(f"Categories {ids} are all called '{wanted}'; give the id.")
    if found:
        return found[0]
    raise ShelfsortError(f"There is no live category '{wanted}'; pub.category lists them.")
