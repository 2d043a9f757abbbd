import email.policy
import http.server
import json
import shutil
import socket
import socketserver
import threading
import time
from dataclasses import dataclass
from functools import cached_property

import httpx
import psutil
import pytest
from playwright.sync_api import sync_playwright

from tests.office import Office, command

pytest.register_assert_rewrite("tests.airflow.pages")


@dataclass
class Airflow:
    office: Office
    address: str
    mail: list
    calls: list

    def password(self, user="admin"):
        return json.loads((self.office.home / "airflow/passwords.json").read_text())[user]

    def token(self, user="admin"):
        login = {"username": user, "password": self.password(user)}
        answer = httpx.post(f"{self.address}/auth/token", json=login, timeout=60, trust_env=False)
        return answer.raise_for_status().json()["access_token"]

    @cached_property
    def client(self):
        headers = {"Authorization": f"Bearer {self.token()}"}
        # A kept connection could be closed by the server just as it is used again.
        given = {"headers": headers | {"Connection": "close"}, "timeout": 60, "trust_env": False}
        return httpx.Client(base_url=f"{self.address}/api/v2", **given)

    def api(self, method, path, **arguments):
        answer = self.client.request(method, path, **arguments)
        assert answer.is_success, answer.text
        return answer.json()

    def runs(self, dag="nightly"):
        return self.api("GET", f"/dags/shelfsort_{dag}/dagRuns")["dag_runs"]

    def trigger(self, dag="nightly", **conf):
        run = {"logical_date": None, "conf": conf}
        return self.api("POST", f"/dags/shelfsort_{dag}/dagRuns", json=run)["dag_run_id"]

    def finished(self, dag="nightly", **wanted):
        """Wait for a run with these fields to end."""
        return wait_for(
            lambda: next(
                (
                    run
                    for run in self.runs(dag)
                    if wanted.items() <= run.items() and run["state"] in ("success", "failed")
                ),
                None,
            )
        )

    def processes(self):
        started = json.loads((self.office.home / "airflow/services.json").read_text())["processes"]
        leaders = [psutil.Process(pid) for pid, _ in started.values()]
        return leaders + [child for each in leaders for child in each.children(recursive=True)]


def wait_for(find, seconds=600):
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(1)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Postbox(socketserver.StreamRequestHandler):
    """As much SMTP as it takes to receive a message."""

    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                message = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.mail.append(email.message_from_bytes(message, policy=email.policy.SMTP))
            self.wfile.write(b"250 ok\r\n")


@pytest.fixture(scope="module")
def postbox():
    with socketserver.TCPServer(("127.0.0.1", 0), Postbox) as postbox:
        postbox.mail = []
        threading.Thread(target=postbox.serve_forever, daemon=True).start()
        yield postbox
        postbox.shutdown()


class Hook(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.calls.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(204)
        self.end_headers()


@pytest.fixture(scope="module")
def webhook():
    with http.server.HTTPServer(("127.0.0.1", 0), Hook) as webhook:
        webhook.calls = []
        threading.Thread(target=webhook.serve_forever, daemon=True).start()
        yield webhook
        webhook.shutdown()


@pytest.fixture(scope="module")
def airflow(new_office, postbox, webhook):
    """Real services from `shelfsort up`. Airflow's own database is the embedded one, and an Airflow
    connection leads to shelfsort's, on another server."""
    from shelfsort.demo.shops import write_feeds

    with new_office() as office, pytest.MonkeyPatch.context() as patch:
        write_feeds(office.home / "inbox")
        hook = f"http://127.0.0.1:{webhook.server_port}/secret"
        office.configure(f'[notify]\nemail = ["prices@example.org"]\nwebhooks = ["{hook}"]')
        patch.setenv("no_proxy", "127.0.0.1")
        patch.setenv(
            "AIRFLOW_CONN_SMTP_DEFAULT",
            f"smtp://127.0.0.1:{postbox.server_address[1]}"
            "?disable_ssl=true&disable_tls=true&from_email=airflow%40example.org",
        )
        port = free_port()
        try:
            with pytest.MonkeyPatch.context() as by_connection:
                by_connection.delenv("SHELFSORT_DATABASE_URL")
                by_connection.setenv("AIRFLOW_CONN_SHELFSORT", office.url)
                assert f"http://127.0.0.1:{port}" in office("up", "--port", port).out
            yield Airflow(office, f"http://127.0.0.1:{port}", postbox.mail, webhook.calls)
        finally:
            command("down")


@pytest.fixture(scope="module")
def _browser(airflow):
    """A browser that has logged in to Airflow. It notes each address that it asks for."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        size = {"width": 2600, "height": 900}
        page = browser.new_context(base_url=airflow.address, viewport=size).new_page()
        page.context.set_default_timeout(180_000)
        page.addresses = []
        page.context.on("request", lambda request: page.addresses.append(request.url))
        page.goto("/")
        page.fill("input[name=username]", "admin")
        page.fill("input[name=password]", airflow.password())
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Dags").first.wait_for()
        yield page


@pytest.fixture
def page(_browser):
    yield _browser
    _browser.goto("about:blank")  # An open Airflow page polls, and slows the tasks.


@pytest.fixture
def windows(_browser):
    """Two new windows on the same login."""
    opened = [_browser.context.new_page() for _ in range(2)]
    yield opened
    for window in opened:
        window.close()
