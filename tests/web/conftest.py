import html
import re

import pytest
from fastapi import FastAPI, Request
from fastapi.testclient import TestClient

from shelfsort.settings import load_settings
from shelfsort.web.app import create_app
from shelfsort.web.host import Host, Person

HOSTILE = ["<script>alert(1)</script> milk", "{{ ds }} 100% milk", "'); DROP TABLE x;-- bread"]
KINDS = ["whole milk 1l", "skimmed milk 2l", "white bread 800g", "rye bread 400g"]
BRANDS = ["Alder", "Birch", "Cedar", "Damson", "Elm", "Fir", "Gorse", "Hazel", "Ivy", "Juniper"]
NAMES = [*(f"{brand} {kind}" for brand in BRANDS for kind in KINDS), *HOSTILE, "12345", "米 5kg"]
URLS = {HOSTILE[0]: "javascript:alert(1)", HOSTILE[1]: "https://shop.example/milk?a=1&b=2"}
HEADER = ("sku", "name", "price", "url")


class Site:
    """The pages with no Airflow around them. A header says who is asking."""

    def __init__(self, office):
        self.office, self.started, self.obstacle = office, [], None

        def identify(request: Request):
            name = request.headers["who"]
            return Person(name, name != "viewer", self.started.append, lambda job: self.obstacle)

        server = FastAPI()
        server.mount("/shelfsort", create_app(Host(load_settings, identify)))
        self.client = TestClient(server, headers={"who": "ann", "origin": "http://testserver"})

    def get(self, path, status=200, who="ann", **query):
        answer = self.client.get(f"/shelfsort{path}", params=query or None, headers={"who": who})
        assert answer.status_code == status, text(answer)
        return answer

    def post(self, path, status=200, who="ann", **form):
        answer = self.client.post(f"/shelfsort{path}", data=form, headers={"who": who})
        assert answer.status_code == status, text(answer)
        return answer

    def read(self, path, status=200, **query):
        return text(self.get(path, status, **query))

    def release(self):
        return self.office.one("SELECT max(release_id) FROM pub.release")

    def product(self, name, column="product_id"):
        return self.office.one(f"SELECT {column} FROM pub.product WHERE name = %s", name)

    def name_id(self, name):
        return self.office.one("SELECT name_id FROM shelfsort.name WHERE name = %s", name)


def text(answer):
    """What a person reads."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", answer.text)).split())


def values(answer, name):
    """Those of the inputs and buttons of this name."""
    return [html.unescape(v) for v in re.findall(rf'name="{name}" value="([^"]*)"', answer.text)]


def form(answer, action):
    """The hidden fields of the first form that leads there, as a browser would send them."""
    body = re.search(rf'action="/shelfsort{action}".*?</form>', answer.text, re.DOTALL)[0]
    fields = {}
    for name, value in re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', body):
        fields.setdefault(name, []).append(html.unescape(value))
    return fields


@pytest.fixture(scope="session")
def _pages_template(new_office):
    """In February prices rise by a tenth, a product is relaunched, and a row is rejected."""
    with new_office(name="pages") as office:
        office.configure("categories = 3")
        rows = [(f"s{n}", name, "1.00", URLS.get(name)) for n, name in enumerate(NAMES)]
        office.load(rows, "2025-01-10", header=HEADER)
        rows = [(sku, name, "1.10", url) for sku, name, _, url in rows[1:]]
        rows += [("new", "Alder whole milk 900ml", "1.10", None), ("bad", "<b>Tea", "0", None)]
        office.load(rows, "2025-02-10", header=HEADER)
        office("refresh")
    return "pages"


@pytest.fixture
def site(new_office, _pages_template):
    with new_office(_pages_template) as office:
        office.configure("categories = 3")
        yield Site(office)
