"""Google Merchant's feeds, as RSS or Atom."""

from collections.abc import Callable, Sequence
from typing import Any, TextIO
from xml.etree import ElementTree

from shelfsort.feeds.formats import limits
from shelfsort.feeds.formats.limits import FileFault
from shelfsort.feeds.formats.nested import Items, open_records
from shelfsort.feeds.formats.table import Table

NAMESPACE = "base.google.com/ns/1.0"
HEAD_CHARACTERS = 4_000


def is_merchant_feed(start: str) -> bool:
    head = start[:HEAD_CHARACTERS]
    return head.lstrip().startswith("<") and NAMESPACE in head


def open_xml(open_text: Callable[[], TextIO], start: str, mapped: Sequence[str]) -> Table:
    if "<!ENTITY" in start:
        raise FileFault("defines XML entities, which are not read: write their text in place")

    def items() -> Items:
        number = 0
        with open_text() as stream:
            try:
                for _, element in ElementTree.iterparse(stream):
                    if _tag(element) in ("item", "entry"):
                        number += 1
                        yield number, _content(element, 1)
                        element.clear()
            except ElementTree.ParseError as error:
                raise FileFault(
                    f"is cut short or not valid XML ({error}): mend it, {limits.CUT_SHORT}"
                ) from None
        if not number:
            raise FileFault("holds no item: check the scrape that wrote it")

    return open_records("Google Merchant XML", items, mapped)


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _content(element: ElementTree.Element, depth: int) -> Any:
    if len(element) and depth < limits.JSON_DEPTH:
        return {_tag(child): _content(child, depth + 1) for child in element}
    return (element.text or element.get("href") or "").strip()
