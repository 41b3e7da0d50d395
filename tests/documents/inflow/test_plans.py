import io

import pytest
from django.core.files.base import ContentFile

from core.errors import RefusedError
from documents.inflow.manifests import read_manifest
from documents.inflow.plans import plan_files
from documents.inflow.zips import Zip
from tests.core.workbooks import Page, no_child, ods, strict, xls
from tests.documents.deletion.traces import zipped


def manifest(*lines):
    return read_manifest(ContentFile("\n".join(lines).encode(), "manifest.csv"))


@pytest.mark.parametrize(
    ("paths", "labels"),
    [
        (["top/a/x/1.pdf", "top/b/2.pdf", "top/3.pdf", "top/b/4.txt"], ["a/x", "b", "", ""]),
        (["a/1.pdf", "a/2.pdf"], ["a", "a"]),
        (["a/x/1.pdf", "b/2.pdf"], ["a/x", "b"]),
    ],
)
def test_sub_folders_are_the_class(db, paths, labels):
    assert [file["label"] for file in plan_files(paths, teach=True).files] == labels


def test_rows_find_their_files_or_are_reported():
    rows = ["A.PDF;1;", r"C:\scans\top\x\b.pdf;2;", "c;3;", "b.pdf;4;", "z.pdf;5;", "y/b.pdf;6;soon"]
    paths = ["top/a.pdf", "top/x/b.pdf", "top/c.pdf", "top/y/b.pdf", "top/d.pdf"]
    plan = plan_files(paths, manifest=manifest("Arquivo;ID;Data", *rows, "d.pdf;7;", "d.pdf;8;"))
    assert [file["external_id"] for file in plan.files] == ["1", "2", "3", "", ""]
    assert [problem[:14] for problem in plan.report["problems"]] == [
        *("Row 5: Several", "Row 6: None of", "Row 7: “soon” ", "Row 8: Another", "Row 9: Another")
    ]


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["id,unit", "1,a"], "“file” or “path”"),
        (["file,size", "a,1"], "“id”, “unit”, “date” or “process”"),
        (["file,date", "a,01/02/2024", "b,01/31/2024"], "Row 3 of the manifest has its month first"),
    ],
)
def test_an_unusable_manifest_is_refused(lines, words):
    with pytest.raises(RefusedError, match=words):
        manifest(*lines)


@pytest.mark.parametrize(("name", "save"), [("ods", ods), ("xls", xls), ("XLSX", strict)])
def test_a_zip_s_manifest_may_be_any_workbook(name, save):
    rows = [["File", "Process number"], ["a.pdf", "Processo 1-2024"], ["b.pdf", None], ["c.pdf", "#N/A"]]
    sheets = Page([rows[0], ["a.pdf", "9/1999"]], name="Old", hidden=True), Page(rows, merged="B2:B3")
    data = zipped({"a.pdf": b"a", "b.pdf": b"b", "c.pdf": b"c", f"Manifesto.{name}": save(*sheets)})
    archive = Zip(io.BytesIO(data), len(data))
    with no_child():
        plan = plan_files(archive.paths, manifest=archive.manifest())
    assert [file["process"] for file in plan.files] == ["1/2024", "1/2024", ""]
    assert plan.report["problems"] == ["Row 4: “Process number”: It holds the error “#N/A”."]
    assert "Old" in plan.report["remarks"][0]


def test_a_process_folder_is_no_template(db):
    plan = plan_files(["Acme/Processo 1-2024/1.pdf", "Acme/2.pdf"], teach=True)
    assert [(file["label"], file["process"]) for file in plan.files] == [("Acme", "1/2024"), ("Acme", "")]
