"""No test here may use the database, so pytest-django fails any that touches stored data."""

import io
import json
from xml.etree import ElementTree

import pytest
from django.core.management import CommandError, call_command

from documents.samples import TEMPLATES, make_sample

ONE_PER_INSURER = list({path.split("/")[0]: path for path in TEMPLATES}.values())


def fill(folder, *sizes):
    for name, template, size in zip("abc", ONE_PER_INSURER, sizes, strict=False):
        (folder / name).mkdir()
        for seed in range(size):
            (folder / name / f"{seed}.pdf").write_bytes(make_sample(template, seed).data)
    return folder


def run(folder, *options):
    output = io.StringIO()
    call_command("evaluate", folder, "--seeds=2", "--orders=2", *options, stdout=output, stderr=io.StringIO())
    return output.getvalue()


def rows(folder, *options):
    return [json.loads(line) for line in run(folder, "--json", *options).splitlines()]


def test_every_method_is_tested_on_as_many_documents(tmp_path):
    folder, *methods = rows(fill(tmp_path, 4, 4, 4))
    assert (folder["documents"], folder["classes"], folder["left_out"]) == (12, 3, [])
    assert {m["method"]: (m["seventy_thirty"]["tested"], m["one_example"]["tested"]) for m in methods} == (
        dict.fromkeys(
            ["profile", "published", "naive_bayes", "linear_svm", "paperless_ngx", "weighted_jaccard"],
            (6, 18),
        )
    )
    assert methods[0]["seventy_thirty"]["accuracy"] == 1
    assert sum(b["answers"] for b in methods[0]["reliability"]["bins"]) == 24


def test_the_table_and_the_plot_are_written(tmp_path):
    table = run(fill(tmp_path, 3, 3), "--no-peers", f"--plot={tmp_path / 'plot.svg'}")
    assert "default matcher 100.0% 0 of 4 100.0%" in " ".join(table.split())
    assert "SVM" not in table
    assert ElementTree.parse(tmp_path / "plot.svg").find("{*}circle") is not None


@pytest.mark.parametrize(
    ("sizes", "note"), [((3,), "only one template"), ((1, 1, 1), "Every template has one file")]
)
def test_a_folder_with_nothing_to_test_gets_nulls_and_the_reason(tmp_path, sizes, note):
    folder, *methods = rows(fill(tmp_path, *sizes))
    assert note in folder["notes"][0]
    assert {m[measure] for m in methods for measure in ("seventy_thirty", "one_example", "unknown")} == {None}
    assert note in run(tmp_path)


def test_two_classes_leave_the_peers_without_a_figure_for_unknowns(tmp_path):
    _folder, *methods = rows(fill(tmp_path, 2, 2))
    assert [m["method"] for m in methods if m["unknown"]] == ["profile", "published"]


def test_unusable_files_are_left_out_with_their_reasons(tmp_path):
    fill(tmp_path, 3, 2)
    (tmp_path / "a/empty.pdf").touch()
    for original, copy in (("a/0.pdf", "a/copy.pdf"), ("a/1.pdf", "b/copy.pdf"), ("a/2.pdf", "loose.pdf")):
        (tmp_path / copy).write_bytes((tmp_path / original).read_bytes())
    folder = rows(tmp_path, "--no-peers")[0]
    assert folder["documents"] == 4
    assert {file["file"].removeprefix(f"{tmp_path}/"): file["reason"] for file in folder["left_out"]} == {
        "a/1.pdf": "conflicting_labels",
        "b/copy.pdf": "conflicting_labels",
        "a/copy.pdf": "duplicate",
        "a/empty.pdf": "empty_file",
        "loose.pdf": "no_class",
    }


def test_a_folder_of_unreadable_files_is_refused(tmp_path):
    (fill(tmp_path, 0) / "a/notes.pdf").write_text("not a PDF")
    with pytest.raises(CommandError, match="nothing to evaluate"):
        run(tmp_path)


def test_zero_orders_are_refused(tmp_path):
    with pytest.raises(CommandError, match="1 or more"):
        run(tmp_path, "--orders=0")
