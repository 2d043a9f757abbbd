"""The stages word their remedies for the command line. On a page, other words serve better."""

import re

_SETTING = "set `{}` for this shop in shelfsort.toml"
REMEDIES = {
    "--map": _SETTING.format("columns"),
    "--date-order": _SETTING.format("date_order"),
    "--decimal": _SETTING.format("decimal"),
    "--encoding": _SETTING.format("encoding"),
    "--currency": _SETTING.format("currency"),
    "--retailer": "put the file in a folder named after its shop",
    "--date": "put the day in the file's name",
    "pub.decision": "the Decisions tab of Review lists them all",
    "pub.category": "the Categories page lists them",
    "pub.product": "tick them, or search for them on the Categories page",
    "`shelfsort taxonomy search`": "choose one from the search",
    "names and run `shelfsort run`": "code some names or a category, and press Run now",
    "`shelfsort audit draw`": "the Audit tab of Review lists them",
}
# The last clause of a message, if it speaks of one of those.
_REMEDY = re.compile(rf"(?:[;:] | \()[^;:(]*?({'|'.join(map(re.escape, REMEDIES))})[^;]*?(\.?)$")


def in_page_words(message: str) -> str:
    return _REMEDY.sub(lambda found: f"; {REMEDIES[found[1]]}{found[2]}", message)
