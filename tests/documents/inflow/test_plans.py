import pytest
from django.core.files.base import ContentFile

from core.errors import RefusedError
from documents.inflow.manifests import read_manifest
from documents.inflow.plans import plan_files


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
        (["file,size", "a,1"], "“id”, “unit” or “date”"),
        (["file,date", "a,01/02/2024", "b,01/31/2024"], "Row 3 of the manifest has its month first"),
    ],
)
def test_an_unusable_manifest_is_refused(lines, words):
    with pytest.raises(RefusedError, match=words):
        manifest(*lines)
