"""The CPI as a workbook: the usual tables, the coverage, and how it was made."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from xlsxwriter import Workbook

from shelfsort.indices import THIN
from shelfsort.indices.basket import ALL

Record = tuple[str, Mapping[str, Any], Sequence[str]]
"""Some months, the settings that they were made with, and the notes on them."""

# The sheet, column, heading and number format of each table of codes by months.
TABLES = (
    ("Index", "index", "Index, {base} = 100", "0.00"),
    ("Monthly rates", "monthly_rate", "Change on the month before, %", "0.0"),
    ("Annual rates", "annual_rate", "Change on the same month a year before, %", "0.0"),
    ("Contributions", "contribution", "Contribution to the annual rate, points", "0.00"),
    (
        "Monthly contributions",
        "monthly_contribution",
        "To the change since the last headline, points",
        "0.00",
    ),
    ("Coverage", "weight_covered", "Share of the weight that was observed", "0%"),
    ("Matched products", "matched", f"Matched products; fewer than {THIN} is thin", "#,##0"),
    ("Weights", "weight", "Weight, per 1,000 of all items", "0.00"),
    ("Regular prices", "regular_index", "Index of regular prices, {base} = 100", "0.00"),
)
HEADLINE = {
    "index": ("Index", "0.00"),
    "monthly_rate": ("Monthly rate, %", "0.0"),
    "annual_rate": ("Annual rate, %", "0.0"),
    "regular_index": ("Regular prices", "0.00"),
    "weight_covered": ("Weight observed", "0%"),
}
METHOD = (
    "A product's monthly price is the geometric mean of its daily unit prices, sales included.",
    "Each lowest weighted code, or shop within it, has an unweighted index of its products, or "
    "else an index that was made elsewhere.",
    "Higher codes are weighted arithmetic means. A year's weights apply from the December before "
    "it, where the years are chained.",
    "A missing item moves as its nearest observed aggregate, and makes up the gap when it returns.",
    "Contributions follow Ribe's decomposition, and add up to the annual rate.",
    "Regular prices are the shops' own where stated, and otherwise leave out short dips.",
    "Published figures are final. Cells hold full precision, and are rounded only for display.",
)
SETTINGS = (
    "Elementary indices: {cpi_method}, with a window of {window} months where the method has one. "
    "Prices that move by a factor above {fence:g} are set aside. A headline needs "
    "{min_covered:.0%} of the weight observed."
)


def write(
    path: Path, table: pd.DataFrame, odd: pd.DataFrame, base: str | None, records: Sequence[Record]
) -> None:
    headline = table[table["code"] == ALL]
    first = headline.dropna(subset="index")["period"]
    base = base or f"{first.min() if len(first) else headline['period'].min():%Y-%m}"
    # No text may become a formula or a link.
    with Workbook(path, {"strings_to_formulas": False, "strings_to_urls": False}) as workbook:
        book = _Book(workbook)
        _headline(book, headline, base)
        for name, column, heading, number in TABLES:
            _by_month(book, name, heading.format(base=base), table, column, number)
        _odd_prices(book, odd)
        _method(book, records)


class _Book:
    def __init__(self, workbook: Workbook) -> None:
        self.workbook = workbook
        self._styles: dict[str, Any] = {}

    def style(self, **properties: Any) -> Any:
        if (key := repr(properties)) not in self._styles:
            self._styles[key] = self.workbook.add_format(properties)
        return self._styles[key]

    def sheet(self, name: str, heading: str, note: str, header: Sequence[str], texts: int) -> Any:
        """The header is the fourth row. Its first `texts` columns hold text."""
        sheet = self.workbook.add_worksheet(name)
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(3)
        sheet.write(0, 0, heading, self.style(bold=True, font_size=13))
        sheet.write(1, 0, note, self.style(font_color="#5b687b"))
        for at, title in enumerate(header):
            align = "left" if at < texts else "right"
            sheet.write(
                3, at, title, self.style(bold=True, bottom=1, bg_color="#eef3fa", align=align)
            )
        return sheet


def _headline(book: _Book, rows: pd.DataFrame, base: str) -> None:
    header = ["Month", "Status", *(title for title, _ in HEADLINE.values())]
    note = "A month with too little of its weight observed has no headline."
    sheet = book.sheet(
        "Headline", f"Consumer price index, all items, {base} = 100", note, header, 2
    )
    sheet.set_column(0, 1, 12)
    sheet.set_column(2, len(header) - 1, 16)
    sheet.freeze_panes(4, 0)
    for at, row in enumerate(rows.to_dict("records"), 4):
        sheet.write(at, 0, f"{row['period']:%Y-%m}")
        sheet.write(at, 1, "published" if row["is_published"] else "provisional")
        for place, (column, (_, number)) in enumerate(HEADLINE.items(), 2):
            if pd.notna(row[column]):
                sheet.write(at, place, row[column], book.style(num_format=number))
    chart = book.workbook.add_chart({"type": "line"})
    for place, colour in ((2, "#2f6fce"), (5, "#e07b24")):
        months, values = (["Headline", 4, at, len(rows) + 3, at] for at in (0, place))
        line = {"categories": months, "values": values, "line": {"color": colour, "width": 2}}
        chart.add_series({"name": ["Headline", 3, place], **line})
    chart.set_legend({"position": "bottom"})
    chart.set_y_axis(
        {"num_format": "0.0", "major_gridlines": {"visible": True, "line": {"color": "#e3e8ef"}}}
    )
    chart.show_blanks_as("span")
    sheet.insert_chart(3, len(header) + 1, chart, {"x_scale": 1.3, "y_scale": 1.2})


def _by_month(
    book: _Book, name: str, heading: str, table: pd.DataFrame, column: str, number: str
) -> None:
    months = table.drop_duplicates("period")
    labels = months["period"].dt.strftime("%Y-%m") + months["is_published"].map(
        {True: "", False: " p"}
    )
    note = "Grey italics: imputed." + " p: provisional." * (not months["is_published"].all())
    sheet = book.sheet(name, heading, note, ["Code", "Title", *labels], 2)
    sheet.set_column(0, 0, 11)
    sheet.set_column(1, 1, 60)
    sheet.set_column(2, len(labels) + 1, 10)
    sheet.freeze_panes(4, 2)
    codes = table.drop_duplicates("code", keep="last").set_index("code")

    def path(code: str) -> list[str]:
        return [] if code == ALL else [*path(codes.at[code, "parent_code"]), code]

    order = pd.Index(sorted(codes.index, key=path))
    for at, code in enumerate(order, 4):
        level = int(codes.at[code, "level"])
        sheet.write(at, 0, code, book.style(bold=level < 2, num_format="@"))
        sheet.write(
            at, 1, codes.at[code, "title"], book.style(bold=level < 2, indent=max(level - 1, 0))
        )
    cells = table.dropna(subset=column)
    rows = 4 + order.get_indexer(cells["code"])
    places = 2 + pd.Index(months["period"]).get_indexer(cells["period"])
    styles = {
        (is_top, is_imputed): book.style(
            num_format=number,
            bold=is_top,
            italic=is_imputed,
            font_color="#76839a" if is_imputed else "#000000",
        )
        for is_top in (False, True)
        for is_imputed in (False, True)
    }
    kinds = zip(cells["level"] < 2, cells["is_imputed"] & (column != "weight"), strict=True)
    for at, place, value, kind in zip(rows, places, cells[column], kinds, strict=True):
        sheet.write_number(at, place, value, styles[kind])


def _odd_prices(book: _Book, odd: pd.DataFrame) -> None:
    header = [name.replace("_", " ").capitalize() for name in odd.columns]
    note = "Only those that were accepted count." if len(odd) else "There are none."
    sheet = book.sheet("Odd prices", "Prices set aside or decided on", note, header, len(header))
    sheet.set_column(0, len(header) - 1, 14)
    sheet.set_column(3, 3, 48)
    sheet.set_column(9, 9, 40)
    style = book.style(num_format="0.00", align="left")
    for at, (month, *cells) in enumerate(odd.itertuples(index=False), 4):
        for place, cell in enumerate([f"{month:%Y-%m}", *cells]):
            if pd.notna(cell):
                sheet.write(
                    at, place, cell, style if isinstance(cell, float) else book.style(align="left")
                )


def _method(book: _Book, records: Sequence[Record]) -> None:
    sheet = book.sheet("Method", "How these figures were made", "", [], 0)
    sheet.set_column(0, 0, 100)
    lines = [(line, False) for line in METHOD]
    for title, settings, notes in records:
        lines += [("", False), (title, True), (SETTINGS.format(**settings), False)]
        lines += [(note, False) for note in notes]
    for at, (line, is_title) in enumerate(lines, 2):
        # Not every spreadsheet fits a row to its wrapped text.
        sheet.set_row(at, 15 * (1 + len(line) // 88))
        sheet.write(at, 0, line, book.style(text_wrap=True, valign="top", bold=is_title))
