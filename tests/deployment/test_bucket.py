"""The bucket storage, on a real S3 server."""

import errno
import json
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import boto3
import pytest
from botocore.config import Config
from django.core.exceptions import ImproperlyConfigured
from django.core.files.base import ContentFile
from environ import Env

from classifier_site.environment import chosen_storage
from core.operations.services import Service, check_services
from core.s3 import CONFIG, BucketStorage
from tests.buckets import BUCKET, s3_server, s3_variables
from tests.deployment.visitor import Visitor
from tests.support import free_port

USES = [
    lambda storage: storage.open("a/b"),
    lambda storage: storage.save("a/b", ContentFile(b"x")),
    lambda storage: storage.delete("a/b"),
    lambda storage: storage.listdir("a"),
    lambda storage: storage.exists("a/b"),
    lambda storage: storage.size("a/b"),
]
NEEDED = ["s3:PutObject", "s3:ListBucket", "s3:GetObject", "s3:DeleteObject"]
IMPATIENT = CONFIG.merge(Config(read_timeout=0.2, retries={"total_max_attempts": 1}, proxies={}))


@pytest.fixture(scope="module")
def bucket(tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("s3")) as bucket:
        yield bucket


def options_for(variables):
    env = Env()
    env.ENVIRON = variables
    return chosen_storage(env, Path("files"))["OPTIONS"]


def assert_outage(storage, uses=USES):
    for use in uses:
        with pytest.raises(OSError) as failure:
            use(storage)
        assert failure.value.errno == errno.EIO


def test_it_behaves_as_the_folder_does(bucket):
    storage, large = (
        BucketStorage(**options_for({**bucket.variables, "TRIAGEM_S3_PREFIX": "/t/"})),
        b"ab" * 2**20,
    )
    for data in b"", large:
        assert storage.save("derived/1/page", ContentFile(data)) == "derived/1/page"
        with storage.open("derived/1/page") as file:
            assert (file.size, file.read()) == (len(data), data)
    storage.delete("derived/1")  # An erasure tries to drop folders that may hold other documents' files.
    assert bucket.names() == {"t/derived/1/page"}
    assert (storage.listdir(""), storage.listdir("derived/1")) == ((["derived"], []), ([], ["page"]))
    assert Visitor(storage.endpoint_url).ask(f"/{BUCKET}/t/derived/1/page").status == 403

    for _ in range(2):
        storage.delete("derived/1/page")
    assert (storage.exists("derived/1/page"), bucket.names()) == (False, set())
    for use in storage.open, storage.size, storage.get_modified_time:
        with pytest.raises(FileNotFoundError):
            use("derived/1/page")


def test_threads_share_one_connection(bucket):
    storage = BucketStorage(**options_for(bucket.variables))
    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(lambda _: id(storage.connection), range(8)))) == 1


def test_a_wrong_key_or_bucket_is_no_missing_file(bucket):
    assert_outage(BucketStorage(**options_for({**bucket.variables, "AWS_SECRET_ACCESS_KEY": "wrong"})))
    # An answer to HEAD has no body that could tell a missing bucket from a missing object.
    assert_outage(BucketStorage(**options_for({**bucket.variables, "TRIAGEM_S3_BUCKET": "other"})), USES[:4])


def use_bucket(settings, bucket, allowed):
    """Store files with a key that may do only what is `allowed`."""
    options = options_for({**bucket.variables, "TRIAGEM_S3_PREFIX": "probed"})
    rights = {
        "Effect": "Allow",
        "Action": allowed,
        "Resource": [f"arn:aws:s3:::{BUCKET}{end}" for end in ("", "/*")],
    }
    key = boto3.client(
        "sts",
        "us-east-1",
        endpoint_url=options["endpoint_url"],
        aws_access_key_id=options["access_key"],
        aws_secret_access_key=options["secret_key"],
        config=Config(proxies={}),
    ).assume_role(
        RoleArn="arn:aws:iam::000000000000:role/tests",
        RoleSessionName="tests",
        Policy=json.dumps({"Version": "2012-10-17", "Statement": [rights]}),
    )["Credentials"]
    options |= {
        "access_key": key["AccessKeyId"],
        "secret_key": key["SecretAccessKey"],
        "security_token": key["SessionToken"],
    }
    settings.STORAGES = {
        **settings.STORAGES,
        "default": {"BACKEND": "core.s3.BucketStorage", "OPTIONS": options},
    }


@pytest.mark.parametrize("lacking", [[], *([one] for one in NEEDED), NEEDED[1:3]], ids=str)
def test_operations_names_each_permission_that_the_key_lacks(bucket, settings, client, admin, lacking):
    use_bucket(settings, bucket, [one for one in NEEDED if one not in lacking])
    client.force_login(admin)
    page = client.get("/jobs/").text
    assert [one for one in NEEDED if one in page] == lacking
    assert ("Not working" in page) == bool(lacking)


@pytest.mark.parametrize(
    ("change", "error"),
    [({"bucket_name": "other"}, "NoSuchBucket"), ({"secret_key": "x"}, "SignatureDoesNotMatch")],
)
def test_a_wrong_bucket_or_secret_is_no_missing_permission(db, bucket, settings, change, error):
    options = options_for(bucket.variables) | change
    settings.STORAGES = {
        **settings.STORAGES,
        "default": {"BACKEND": "core.s3.BucketStorage", "OPTIONS": options},
    }
    assert check_services()[-1] == Service("storage", error)


def test_a_server_that_is_silent_or_gone_is_an_outage():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        variables = s3_variables(f"http://127.0.0.1:{silent.getsockname()[1]}", "secret")
        storage = BucketStorage(**options_for(variables), client_config=IMPATIENT)
        assert_outage(storage, USES[:1])
    assert_outage(storage)


@pytest.mark.parametrize(
    "name", ["TRIAGEM_S3_BUCKET", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "TRIAGEM_SECRET_KEY"]
)
def test_a_missing_variable_is_named(name):
    with pytest.raises(ImproperlyConfigured, match=name):
        options_for({**s3_variables(f"http://127.0.0.1:{free_port()}", "secret"), name: ""})


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "storages", None)
    with pytest.raises(ImproperlyConfigured, match="s3 extra"):
        options_for(s3_variables(f"http://127.0.0.1:{free_port()}", "secret"))
