"""Each page's time with uk_weekly loaded against its time on the demo, and a decision's time.

The pages are called in this process. Airflow would add the same login check to both sides, and so
bring every ratio nearer to 1.
"""

import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
from fastapi import FastAPI
from fastapi.testclient import TestClient

from benchmarks import first_run
from benchmarks.common import show, timed
from benchmarks.installation import UK_HOME, Installation, installation
from shelfsort.demo.shops import write_feeds
from shelfsort.stages.coding import audit, review, verdicts
from shelfsort.stages.indices import index
from shelfsort.stages.nightly import run_night
from shelfsort.web.app import create_app
from shelfsort.web.host import Host, Person

ROUNDS = 31
PAGES = {
    "last night": "/",
    "rejected rows": "/rejected",
    "new products": "/turnover/new",
    "categories": "/categories",
    "search": "/categories?q=milk",
    "the largest category": "/categories/{largest}",
    "its filter": "/categories/{largest}?q=milk",
    "its acceptance": "/categories/{largest}/code?answer=01.1.4.1",
    "a random product": "/products/{product}",
    "review": "/review",
    "taxonomy search": "/choices/codes?q=milk",
    "category search": "/choices/categories?q=milk",
    "relaunches": "/review/links",
    "audit": "/review/audit",
    "decisions": "/review/decisions",
    "indices": "/indices",
    "a category's index": "/indices?group={largest}",
    "methods": "/methods",
}


class Reviewer:
    """At an installation that has had a morning's work: 200 names, 10 categories and an audit."""

    def __init__(self, site: Installation, stack: ExitStack) -> None:
        self.site, database = site, site.database
        for number, item in enumerate(review.queue(database, 200)):
            verdicts.code_name(database, item.name, item.suggestions[0][0], "earlier")
            if number < 10:
                verdicts.code_category(
                    database, item.category_id, item.suggestions[0][0], "earlier"
                )
        audit.draw(database, 100, "earlier")
        index.refresh(database, site.settings.index)
        # Autovacuum has yet to reach the site that was filled last, whose plans would be worse.
        site.sql("ANALYZE")
        by_size = "SELECT category_id FROM pub.category ORDER BY product_count DESC"
        self.largest = site.sql(by_size)[0][0]
        self.products = site.sql("SELECT product_id FROM pub.product ORDER BY md5(name) LIMIT 99")
        server, person = FastAPI(), Person("reviewer", True, print)
        server.mount("/shelfsort", create_app(Host(lambda: site.settings, lambda: person)))
        client = TestClient(server, headers={"Origin": "http://testserver"}, follow_redirects=False)
        self.client = stack.enter_context(client)

    def open(self, path: str, turn: int) -> float:
        path = path.format(largest=self.largest, product=self.products[turn][0])
        answer, seconds = timed(self.client.get, f"/shelfsort{path}")
        assert answer.status_code == 200, path
        return seconds

    def decide(self) -> Iterator[tuple[str, float]]:
        """The name stays decided, so each round has another."""
        first, second = review.queue(self.site.database, 2)
        for item in (first, second):
            answer = {"answer": item.suggestions[0][0], "seen": item.release}
            made, seconds = self._send("/code/name", name_id=item.name_id, **answer)
            yield "code a name", seconds
        yield "undo it", self._send(f"/undo/{made}")[1]
        old, new, *_ = self.site.sql("SELECT * FROM pub.link_suggestion LIMIT 1")[0]
        made, seconds = self._send("/links", old=old, new=new, confirm=True)
        yield "confirm a relaunch", seconds
        yield "undo that", self._send(f"/undo/{made}")[1]

    def decide_category(self) -> float:
        made, seconds = self._send(f"/code/category/{self.largest}", answer="01.1.4.1")
        self._send(f"/undo/{made}")
        return seconds

    def _send(self, path: str, **form: object) -> tuple[str, float]:
        answer, seconds = timed(self.client.post, f"/shelfsort{path}", data=form)
        assert answer.status_code == 303, answer.text
        return answer.headers["location"].rpartition("done=")[2], seconds


def measure(reviewers: dict[str, Reviewer]) -> None:
    times: dict = defaultdict(list)
    for turn in range(ROUNDS):
        for title, path in PAGES.items():
            for name, reviewer in reviewers.items():
                times[title, name].append(reviewer.open(path, turn))
        for name, reviewer in reviewers.items():
            for title, seconds in reviewer.decide():
                times[title, name].append(seconds)
    for name, reviewer in reviewers.items():
        times["code the largest category", name] = [reviewer.decide_category() for _ in range(5)]
    table = 1000 * pd.Series(times).map(lambda each: pd.Series(each).median()).unstack(sort=False)
    pages, decisions = table.loc[list(PAGES)], table.drop(list(PAGES))
    show("Pages, median ms", pages.assign(ratio=pages["uk_weekly"] / pages["demo"]))
    to_page = decisions["uk_weekly"] / pages.loc["review", "uk_weekly"]
    show("Decisions, median ms", decisions.assign(**{"to the review page": to_page}))


def main() -> None:
    if not UK_HOME.exists():
        first_run.main()
    with ExitStack() as stack:
        # Decisions cannot be deleted, so they are made in a copy.
        copy = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        subprocess.run(["cp", "-a", f"{UK_HOME}/.", copy], check=True)
        large = stack.enter_context(installation(home=copy))
        small = stack.enter_context(installation())
        write_feeds(feeds := small.settings.home / "feeds")
        run_night(small.start_run(), [str(feeds)])
        measure({"demo": Reviewer(small, stack), "uk_weekly": Reviewer(large, stack)})


if __name__ == "__main__":
    main()
