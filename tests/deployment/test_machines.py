"""Two sites and two workers, each with an empty data folder, share only PostgreSQL, Redis and a bucket."""

import io
import json
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.core.files.base import ContentFile

from documents.samples import make_sample
from tests.buckets import s3_server
from tests.deployment.visitor import Visitor
from tests.factories import HOME, POLICY, sample_file
from tests.servers import postgres_server, redis_server
from tests.support import Installation, eventually

SUBJECTS = {"2 anos": "recibo de entrega de material", "10 anos": "contrato de obra com garantia"}

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("machines")
    with ExitStack() as stack:
        bucket = stack.enter_context(s3_server(folder))
        shared = {
            "DATABASE_URL": stack.enter_context(postgres_server()).url,
            "REDIS_URL": stack.enter_context(redis_server(folder)),
            **bucket.variables,
        }
        machines = {name: Installation(folder / name, **shared) for name in ("a", "b", "read", "train")}
        # They start together on an empty database, so only the database's lock keeps them in turn.
        workers = [stack.enter_context(machines[name].start("worker", name)) for name in ("read", "train")]
        first, second = (stack.enter_context(machines[name].serve("--workers", 0)) for name in "ab")
        ana = Visitor(second.url)
        ana.become_first_administrator(first.setup_url.removeprefix(first.url))
        ana.origin = first.url  # Her session, too, holds on the other machine.
        token = machines["a"].run("token", "ana").stdout.strip()
        yield SimpleNamespace(
            site=second, ana=ana, token=token, bucket=bucket, machines=machines, folder=folder
        )
        assert [worker.poll() for worker in workers] == [None, None]
    for machine in machines.values():
        assert (list((machine.folder / "data").iterdir()), "Traceback" in machine.log.read_text()) == (
            [],
            False,
        )


def test_documents_go_all_their_way(cluster):
    ana, bucket = cluster.ana, cluster.bucket

    def api(path, **options):
        status, answer = cluster.site.api(cluster.token, path, **options)
        assert status == 200, answer
        return answer

    taught = api("/documents?wait=90", form={"file": sample_file(seed=1)})
    assert taught["status"] == "unknown"
    api(f"/documents/{taught['id']}/review", body={"class": POLICY})
    alike = api("/documents?wait=90", form={"file": sample_file(seed=2)})
    assert alike["class"] == POLICY
    assert ana.ask(f"/documents/{alike['id']}/download/").body == sample_file(seed=2).read()
    assert ana.ask(f"/documents/{alike['id']}/pages/1/").headers.get_content_maintype() == "image"

    field = {"name": "number", "type": "text", "value": make_sample(POLICY, 1).values["proposta"]}
    api(f"/documents/{taught['id']}/fields", body=field)
    taken = eventually(lambda: api(f"/documents/{alike['id']}")["fields"].get("number", {}).get("value"))
    assert taken == make_sample(POLICY, 2).values["proposta"]

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("home.pdf", make_sample(HOME, 1).data)
    run = json.loads(ana.ask("/upload/zip/", {"file": ContentFile(packed.getvalue(), "a.zip")}).body)["url"]
    (row,) = eventually(lambda: json.loads(ana.ask(run).body)["rows"])
    unpacked = re.search(r"/documents/([-\w]{36})/", row["html"])[1]
    eventually(lambda: api(f"/documents/{unpacked}")["status"] == "unknown")

    assert any(alike["id"] in name for name in bucket.names())
    ana.ask("/person/erase/", {"id": [alike["id"], unpacked], "understood": "on"})
    assert cluster.site.api(cluster.token, f"/documents/{alike['id']}")[0] in (404, 410)
    left = {name for name in bucket.names() if taught["id"] not in name and not name.startswith("models/")}
    assert left == {f"originals/{taught['sha256'][:2]}/{taught['sha256']}"}


@pytest.mark.skipif(not find_spec("tensorflow"), reason="needs the lstm extra")
def test_a_model_trained_on_one_machine_answers_on_another(cluster):
    fillers = [a + b + c for a in "bcdfg" for b in "aeiou" for c in "lmnr"]
    rows = [f"{text} {filler},{label}" for label, text in SUBJECTS.items() for filler in fillers]
    history, asked = cluster.folder / "history.csv", cluster.folder / "asked.csv"
    history.write_text("\n".join(["texto,prazo", *rows]))
    asked.write_text(f"id,html\n1,{SUBJECTS['10 anos']}")
    one, other = cluster.machines["train"], cluster.machines["b"]
    one.run("retention", "import", history, "--text-column", "texto", "--label-column", "prazo")
    one.run("retention", "train", "--small")
    answer = json.loads(other.run("retention", "suggest", asked, "--no-caution", "--json").stdout)
    assert (answer["label"], answer["source"]) == ("10 anos", "model")


def test_the_site_stays_small_with_every_thread_at_the_bucket(cluster):
    large = ContentFile(sample_file(seed=3).read() + b"\n" * 12 * 2**20, "large.pdf")
    _, document = cluster.site.api(cluster.token, "/documents", form={"file": large})
    visitor, bearer = Visitor(cluster.site.url), f"Bearer {cluster.token}"

    def download(_):
        return len(visitor.ask(f"/api/v1/documents/{document['id']}/file", Authorization=bearer).body)

    with ThreadPoolExecutor(24) as threads:
        assert set(threads.map(download, range(24))) == {large.size}
    peak = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{cluster.site.process.pid}/status").read_text())[1]
    assert int(peak) * 1024 < 250e6
