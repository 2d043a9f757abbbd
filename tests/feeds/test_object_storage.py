"""An inbox on S3, against moto's server on loopback; and what other storages answer."""

import json
import os
import socket
import sys
import uuid
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from shelfsort.errors import ShelfsortError
from shelfsort.stages.feeds import locations
from shelfsort.stages.feeds.locations import expand, feed_files, locate, stamp
from tests.office import assert_refused, command

PRICES = "SELECT retailer, observed_on::text, price::text FROM pub.price ORDER BY 1, 2"
FOUND = "SELECT metrics #> '{find_feeds,files}' FROM pub.run ORDER BY run_id DESC LIMIT 1"


def connection(endpoint):
    extra = {"endpoint_url": endpoint, "region_name": "us-east-1"}
    extra["config_kwargs"] = {"retries": {"total_max_attempts": 1}}
    return json.dumps({"conn_type": "aws", "login": "dummy", "password": "dummy", "extra": extra})


@pytest.fixture(scope="module")
def s3():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_ACCESS_KEY_ID", "dummy")
        patch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
        patch.setenv("AWS_CONFIG_FILE", os.devnull)
        patch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
        patch.setenv("no_proxy", "127.0.0.1")
        pytest.importorskip("airflow.providers.amazon", reason="needs the s3 extra: make extras")
        import boto3
        from moto.server import ThreadedMotoServer

        server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
        server.start()
        endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
        patch.setenv("AWS_ENDPOINT_URL", endpoint)
        patch.setenv("AIRFLOW_CONN_LOCAL", connection(endpoint))
        keys = {"aws_access_key_id": "dummy", "aws_secret_access_key": "dummy"}
        yield boto3.client("s3", "us-east-1", endpoint_url=endpoint, **keys)
        server.stop()


@pytest.fixture
def bucket(s3):
    from moto.core import DEFAULT_ACCOUNT_ID
    from moto.s3.models import s3_backends

    s3.create_bucket(Bucket=(name := uuid.uuid4().hex))

    def put(key, price, day=1):
        s3.put_object(Bucket=name, Key=key, Body=f"name,price\nTea,{price}\n".encode())
        stored = s3_backends[DEFAULT_ACCOUNT_ID]["aws"].get_object(name, key)
        stored.last_modified = datetime(2025, 3, day, 12)

    return SimpleNamespace(address=f"s3://local@{name}", put=put)


def test_an_inbox_on_s3_gives_days_corrections_and_nothing_twice(office, bucket):
    office.configure(f'inbox = "{bucket.address}/prices"')
    office("run")
    bucket.put("prices/aldi/2025-01-01.csv", "1.00")
    bucket.put("prices/žabka/50% off #1.csv", "2.00", day=5)
    bucket.put("prices-old/lidl/2025-01-01.csv", "3.00")
    office("run")
    undated = ("žabka", "2025-03-05", "2.00")
    assert office.sql(PRICES) == [("aldi", "2025-01-01", "1.00"), undated]
    office("run")
    assert office.one(FOUND) == 0

    bucket.put("prices/aldi/2025-01-01.csv", "1.05", day=2)
    office("run")
    assert office.one(FOUND) == 1
    assert office.sql(PRICES) == [("aldi", "2025-01-01", "1.05"), undated]
    office("run", f"{bucket.address}/prices-old/*/*.csv", "--retailer", "lidl")
    assert ("lidl", "2025-01-01", "3.00") in office.sql(PRICES)


def test_a_storage_that_cannot_be_read_is_not_an_empty_inbox(office, bucket, monkeypatch):
    from moto import settings
    from moto.core.authorization import ActionAuthenticatorMixin

    office.configure('inbox = "s3://local@no-such-bucket/prices"')
    assert_refused(command("run"), "no-such-bucket", "does not exist")
    assert_refused(command("run", f"{bucket.address}/none.csv"), "does not exist")

    office.configure(f'inbox = "{bucket.address}/prices"')
    with monkeypatch.context() as strict:
        strict.setattr(settings, "INITIAL_NO_AUTH_ACTION_COUNT", 0)
        strict.setattr(ActionAuthenticatorMixin, "request_count", 0)
        assert_refused(command("run"), "Access Key", "connection")

    monkeypatch.setattr("s3fs.S3FileSystem.retries", 1)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        down = connection(f"http://127.0.0.1:{unused.getsockname()[1]}")
        monkeypatch.setenv("AIRFLOW_CONN_DOWN", down)
        office.configure('inbox = "s3://down@bucket/prices"')
        assert_refused(command("run"), "Could not connect")


def test_an_unknown_connection_is_not_passed_over_in_silence(s3, monkeypatch):
    warnings = []
    monkeypatch.setattr(locations.log, "warning", lambda _, name: warnings.append(name))
    for name in ("local", "typo", "typo"):
        locate(f"s3://{name}@bucket/prices")  # This sends no request.
    assert warnings == ["typo"]


def test_rights_to_one_folder_or_one_file_are_enough(bucket, monkeypatch):
    bucket.put("prices/tea.csv", "1.00")
    storage = locate(bucket.address).fs
    listing = storage.ls

    def only_the_inbox(path):
        if not path.endswith("inbox"):
            raise PermissionError("Access Denied")
        return listing(path)

    monkeypatch.setattr(storage, "ls", only_the_inbox)
    assert feed_files(locate(f"{bucket.address}/inbox"), []) == []
    assert [path.name for path in expand(f"{bucket.address}/prices/tea.csv", [])] == ["tea.csv"]
    with pytest.raises(ShelfsortError, match="Access Denied"):
        feed_files(locate(f"{bucket.address}/prices"), [])


def test_a_missing_library_is_named(s3, monkeypatch):
    monkeypatch.setitem(sys.modules, "s3fs", None)
    with pytest.raises(ShelfsortError, match=r"amazon\[s3fs\].*`s3` extra"):
        locate("s3://other@bucket/prices")


def test_each_storage_has_its_own_word_for_the_time():
    from airflow.sdk.io.stat import stat_result

    def stamp_of(**info):
        return stamp(SimpleNamespace(stat=lambda: stat_result(info, size=7)))

    noon = datetime(2025, 3, 1, 12, tzinfo=UTC)
    azure, google = stamp_of(last_modified=noon), stamp_of(mtime=noon)
    listed_on_s3 = stamp_of(LastModified=noon.replace(microsecond=250_000))
    assert azure == google == listed_on_s3 == (7, noon.timestamp())
    with pytest.raises(ShelfsortError, match="no time"):
        stamp_of()
