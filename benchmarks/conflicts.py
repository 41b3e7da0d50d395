"""Count the conflicts that truthful teaching opens, each of which is a needless question.

    python benchmarks/conflicts.py DIR learn [--quick]
    python benchmarks/conflicts.py DIR review [SEED] [--quick]

DIR is a labelled folder. `learn` teaches all of it. `review` uploads its files in a random order, and answers
each question and spot check from the file's folder. Both use a new data folder.
"""

import random
from pathlib import Path

from django.core.management import call_command

from benchmarks.running import ARGUMENTS, few, progress, throwaway_installation


def count_conflicts(folder, way, seed=0):
    from django.core.files.base import ContentFile

    from core.jobs import drain
    from documents.disputes.models import Conflict
    from documents.inflow.folders import labelled_pdfs, learn_document
    from documents.intake import Details, receive_document
    from documents.models import UNSURE, Decision
    from documents.review import correct_class

    files = few(labelled_pdfs(Path(folder)), 100)
    if way == "review":
        random.Random(int(seed)).shuffle(files)
    for path, label in progress(files, "files"):
        file = ContentFile(path.read_bytes(), path.name)
        if way == "learn":
            learn_document(file, label, Details(), by=None)
            continue
        document, _duplicate = receive_document(file, by=None)
        drain("read")
        document.refresh_from_db()
        if document.status in UNSURE:
            correct_class(document, label, by=None)
    drain("read")
    print(f"{len(files)} files, {Decision.objects.count()} decisions, {Conflict.objects.count()} conflicts")


if __name__ == "__main__":
    with throwaway_installation():
        call_command("migrate", verbosity=0)
        count_conflicts(*ARGUMENTS)
