"""How retention suggestions do on what they have not been trained on. Prints one JSON object a line.

    python -m benchmarks.suggestions DATA withheld|test|loop|first-day|backlog [--cache FOLDER] [--quick]

DATA holds texts/ and schedules/. The cache keeps redacted texts and trained models between runs. All runs but
`loop` go through a real database, in a temporary folder.
"""

import csv
import gzip
import hashlib
import os
import time
from collections import Counter, defaultdict
from itertools import islice
from pathlib import Path

import numpy as np
import openpyxl

from benchmarks import running
from benchmarks.retention import PERMANENT_CODE, read_rows, say
from benchmarks.running import QUICK, few, progress, throwaway_installation
from models_registry.text.drift import RECENT, Agreement, find_fall
from models_registry.text.model import TextModel
from models_registry.text.replay import NEWEST_FROM, SURE_FROM, History, Trained, replay, tally
from models_registry.text.settings import Settings
from models_registry.text.training import train

# Reported apart. docs/methods/suggestions.md says how far they are still unseen.
SET_ASIDE = ("locacao_mao_de_obra", "material_distribuicao_gratuita", "obras", "servicos_pessoa_fisica")
NEW_TEXTS = 2 if QUICK else 20
TRAINING_AFTER = 200
LARGE_BACKLOG = 10_000


class Corpus:
    def __init__(self, data, cache):
        self.data, self.cache, folder = data, cache, data / "texts"
        self.learn, self.test = (
            read_rows(folder / f"contracts-{n}.csv.gz", cache) for n in ("train", "test")
        )
        with (folder / "label-to-code.csv").open(encoding="utf-8") as file:
            self.codes = {row["label"]: row["code"] for row in csv.DictReader(file)}
        self.names = sorted(self.codes)
        self.permanent = np.array([self.codes[name] == PERMANENT_CODE for name in self.names])

    def labels(self, rows):
        return np.array([self.names.index(row.label) for row in rows])

    def model(self, rows):
        digest = hashlib.sha256(repr([(row.text, row.label) for row in rows]).encode()).hexdigest()
        kept = self.cache / f"{digest[:16]}.npz"
        if not kept.exists():
            kept.write_bytes(train([row.text for row in rows], self.labels(rows), Settings()).to_bytes())
        return TextModel.from_bytes(kept.read_bytes())


class Installation:
    """A rule for each class, with texts and a live model. The official schedule's wording competes."""

    def __init__(self, corpus):
        from documents.retention.models import Edition, Rule

        official_schedule(corpus.data)
        edition = Edition.objects.create(name="Classes")
        self.corpus = corpus
        self.rules = [
            Rule.objects.create(
                edition=edition,
                code=name,
                subject=name,
                current_months=60,
                destination="permanent" if permanent else "elimination",
            )
            for name, permanent in zip(corpus.names, corpus.permanent, strict=True)
        ]

    def add(self, rows):
        from models_registry.models import TrainingText

        TrainingText.objects.bulk_create(
            TrainingText(key=os.urandom(16).hex(), text=row.text, label=self.rules[label].pk)
            for row, label in zip(rows, self.corpus.labels(rows), strict=True)
        )

    def start_from(self, rows):
        from dataclasses import replace

        from django.utils import timezone

        from models_registry import versions
        from models_registry.models import ModelVersion, TrainingText

        TrainingText.objects.all().delete()
        self.add(rows)
        model = self.corpus.model(rows)
        version = ModelVersion.objects.create(settings={}, state="done", started_at=timezone.now())
        relabelled = replace(model, labels=[self.rules[label].pk for label in model.labels])
        version.file = versions.store_file(version, relabelled.to_bytes())
        version.save()
        versions.promote(version, by=None)
        return model

    def suggest(self, cautious):
        from documents.retention.suggesting import suggest_for_texts

        found = suggest_for_texts([row.text for row in self.corpus.test], cautious=cautious, explain=False)
        chosen = np.array([self.rules.index(one.rule) if one.rule in self.rules else -1 for one in found])
        return chosen, np.array([one.confidence or 0 for one in found]), [one.unfamiliar for one in found]


def withheld(corpus):
    installation, truth = Installation(corpus), corpus.labels(corpus.test)
    for label, name in progress(few(enumerate(corpus.names), 1), "classes withheld"):
        model = installation.start_from([row for row in corpus.learn if row.label != name])
        own, alone = truth == label, model.probabilities([row.text for row in corpus.test]).max(axis=1)
        before, confidence, unfamiliar = installation.suggest(cautious=False)
        rows = [row for row in corpus.learn if row.label == name]
        installation.add([rows[at] for at in np.random.default_rng(0).choice(len(rows), NEW_TEXTS, False)])
        after = installation.suggest(cautious=False)[0]
        say(
            name + (", set aside" if name in SET_ASIDE else ""),
            unseen_sure_by_the_model_alone=np.mean(alone[own] >= SURE_FROM),
            unseen_sure=np.mean(confidence[own] >= SURE_FROM),
            known_sure=np.mean(confidence[~own] >= SURE_FROM),
            unseen_unfamiliar=np.mean(np.array(unfamiliar)[own]),
            new_right=np.mean(after[own] == label),
            cost_in_points=100 * (np.mean((before == truth)[~own]) - np.mean((after == truth)[~own])),
        )


def test(corpus):
    installation, truth = Installation(corpus), corpus.labels(corpus.test)
    installation.start_from(corpus.learn)
    for cautious in (False, True):
        chosen, confidence, unfamiliar = installation.suggest(cautious)
        say(
            "cautious" if cautious else "plain",
            right=np.mean(chosen == truth),
            too_short=int(np.sum(corpus.permanent[truth] & (chosen != truth))),
            by_wording=int(np.sum(chosen < 0)),
            sure=np.mean(confidence >= SURE_FROM),
            right_when_sure=np.mean((chosen == truth)[confidence >= SURE_FROM]),
            unfamiliar=np.mean(unfamiliar),
        )


class Trainer:
    """Trains as the product does: after 200 decisions or a fall in agreement, with a tenth held out."""

    def __init__(self, corpus, rows, shorter):
        from models_registry.holdout import is_held_out

        self.corpus, self.rows, self.shorter = corpus, rows, shorter
        self.held = [is_held_out(row.text) for row in rows]
        self.live, self.began, self.after_a_fall, self.expected, self.counts = None, 0, False, None, Counter()

    def __call__(self, outcomes):
        new = len(outcomes) - self.began
        fallen = (
            not self.after_a_fall
            and new >= RECENT
            and find_fall([one.right for one in outcomes], self.expected)
        )
        if new >= TRAINING_AFTER or fallen:
            self.began, self.after_a_fall = len(outcomes), new < TRAINING_AFTER
            decided = list(zip(self.rows[: self.began], self.held, strict=False))
            model = self.corpus.model([row for row, held in decided if not held])
            held_out = [row for row, held in decided if held]
            right, short = self.score(model, held_out)
            theirs = self.score(self.live.model, held_out) if self.live else (0, len(held_out))
            if goes_live := right >= theirs[0] and short <= theirs[1]:
                self.live, self.expected = Trained(model, self.began), Agreement(right, len(held_out))
            self.counts.update(trainings=1, after_a_fall=int(self.after_a_fall), went_live=int(goes_live))
            say(
                "trained", decided=self.began, live=int(goes_live), right=np.mean([o.right for o in outcomes])
            )
        return self.live

    def score(self, model, rows):
        from models_registry.text.caution import choose

        own, truth = np.array(model.labels), self.corpus.labels(rows)
        probabilities = model.probabilities([row.text for row in rows])
        chosen = own[choose(probabilities, self.shorter[np.ix_(own, own)], cautious=True)]
        return int(np.sum(chosen == truth)), int(self.shorter[chosen, truth].sum())


def loop(corpus, cautious):
    rows = sorted(corpus.learn + corpus.test, key=lambda row: row.date)
    shorter = np.outer(~corpus.permanent, corpus.permanent)
    trainer = Trainer(corpus, rows, shorter)
    outcomes = replay(
        History([row.text for row in rows], corpus.labels(rows), shorter), trainer, cautious=cautious
    )
    say("all", **tally(outcomes), **trainer.counts)
    say("newest 30%", **tally(outcomes[round(NEWEST_FROM * len(rows)) :]))


def official_schedule(data):
    from django.core.management import call_command

    from documents.retention.models import Edition

    with Path(os.devnull).open("w") as nowhere:
        call_command(
            "schedule",
            "import",
            data / "schedules" / "portaria174-2024_an.csv",
            stdout=nowhere,
            stderr=nowhere,
        )
    return {rule.code: rule for rule in Edition.objects.first().rules.filter(heading=False)}


def first_day(data):
    """On the titles of SEI's processes, and on the 2001 schedule's subjects with their equivalents."""
    from documents.privacy import redact_text
    from documents.retention.likeness import Lookalikes
    from documents.retention.suggesting import suggest_for_texts

    rules = official_schedule(data)
    with (data / "schedules" / "sei-process-types.tsv").open(encoding="utf-8") as file:
        titles = [(row["process_type"], row["code"]) for row in csv.DictReader(file, delimiter="\t")]
    sheet = openpyxl.load_workbook(data / "schedules" / "DePara_Res14_Por174.xlsx")[
        "TABELA_EQUIVALENCIA_2024"
    ]
    rows = ([cell for cell in row if cell] for row in sheet.iter_rows(values_only=True))
    subjects = [(row[1], str(row[2]).strip()) for row in rows if len(row) == 4]
    cosine = Lookalikes(
        [(one.pk, f"{one.subject} {one.full_path} {one.scope_note}") for one in rules.values()]
    )
    for name, pairs in (("titles", titles), ("subjects of 2001", subjects)):
        right = defaultdict(set)
        for text, code in pairs:
            if code in rules:
                right[redact_text(text)].add(rules[code].pk)
        found = suggest_for_texts(list(right), explain=False)
        ours = [[one.rule.pk, *dict(one.alternatives)] for one in found]
        plain = [list(dict(ranking.labels)) if (ranking := cosine.rank(text, 5)) else [] for text in right]
        for method, lists in (("", ours), (", by TF-IDF cosine", plain)):
            first, five = (
                np.mean([bool(own & set(five[:n])) for own, five in zip(right.values(), lists, strict=True)])
                for n in (1, 5)
            )
            say(name + method, texts=len(right), first=first, in_five=five)


def backlog(corpus, name):
    """The archivist gives each sheet the rule that most of its sample has, and leaves the others out."""
    from django.core.files.base import ContentFile

    from core.jobs import drain
    from documents.intake import Details, receive_document
    from documents.retention.decisions import confirm_retention
    from documents.retention.groups.sheets import confirm_group, groups_for, sheet_of
    from documents.retention.models import Record
    from documents.retention.records import waiting_records
    from models_registry import versions

    rules, truth = official_schedule(corpus.data), {}
    versions.change_settings(cautious=True, retrain_after=0, by=None)
    with gzip.open(corpus.data / "texts" / f"contracts-{name}.csv.gz", "rt", encoding="utf-8") as file:
        for row in progress(few(islice(csv.DictReader(file), LARGE_BACKLOG), 200), "receiving"):
            sent = ContentFile(row["text"].encode(), row["id"] + ".txt")
            document = receive_document(sent, Details(), by=None, retention_only=True)[0]
            truth[document.pk] = rules[corpus.codes[row["label"]]]
    drain("read")
    counts, started = Counter(), time.process_time()
    while record := waiting_records().order_by("created_at").first():
        if largest := groups_for(None).first():
            sheet = sheet_of(largest["group"], None)
            rule = Counter(truth[one.pk] for one in sheet.shown).most_common(1)[0][0]
            kept = {one.pk for one in sheet.shown if truth[one.pk] == rule}
            confirm_group(sheet.seen(), kept, rule, by=None, reason="Benchmark")
            counts.update(decisions=1, looked_at=len(sheet.shown))
        else:
            confirm_retention(record, truth[record.pk], by=None, reason="Benchmark")
            counts.update(decisions=1, looked_at=1)
        drain("read")
        if counts["decisions"] % 20 == 0:
            say("progress", waiting=waiting_records().count(), **counts)
    wrong = [(one.rule, truth[one.pk]) for one in Record.objects.all() if one.rule != truth[one.pk]]
    say(
        "cleared",
        records=len(truth),
        **counts,
        unseen=Record.objects.filter(decisions__unseen=True).count(),
        wrong=len(wrong),
        permanent_eliminated=sum(true.code == PERMANENT_CODE for _given, true in wrong),
        cpu_seconds=time.process_time() - started,
    )


def main():
    parser = running.parser(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("run", choices=["withheld", "test", "loop", "first-day", "backlog"])
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--no-caution", action="store_true", help="for the loop")
    parser.add_argument("--large", action="store_true", help="a backlog of 10,000 from the training file")
    options = parser.parse_args()
    with throwaway_installation() as folder:
        from core.commands import prepare_database

        prepare_database()
        if options.run == "first-day":
            return first_day(options.data)
        corpus = Corpus(options.data, options.cache or Path(folder))
        if options.run == "loop":
            return loop(corpus, not options.no_caution)
        if options.run == "backlog":
            return backlog(corpus, "train" if options.large else "test")
        return (withheld if options.run == "withheld" else test)(corpus)


if __name__ == "__main__":
    main()
