"""Bare documents with searchable texts, added in bulk."""

import datetime
import random
import uuid

SYLLABLES = [consonant + vowel for consonant in "bcdfglmnprstv" for vowel in "aeiou"]
VOCABULARY = ["".join(random.Random(n).choices(SYLLABLES, k=3)) for n in range(6000)]
STATUSES = ["accepted"] * 85 + ["confirmed"] * 10 + ["review"] * 3 + ["unknown", "unreadable"]
START = datetime.datetime(2024, 1, 1, tzinfo=datetime.UTC)


def cpf(number):
    return f"{number * 7919 % 10**9:09d}{number % 97:02d}"


def fill(numbers, classes, lots):
    from documents.fulltext.words import indexed_words
    from documents.models import Coverage, Document, Passage, SearchEntry

    documents, entries, passages = [], [], []
    for number in numbers:
        status, digits = lots.choice(STATUSES), cpf(number)
        document = Document(
            id=uuid.UUID(int=lots.getrandbits(128)),
            sha256=f"{number:064x}",
            size=1,
            filename=f"{number}.pdf",
            unit=f"Unidade {number % 20:02d}",
            date=START.date() - datetime.timedelta(days=lots.randrange(3000)),
            uploaded_at=START + datetime.timedelta(minutes=number),
            page_count=1,
            status=status,
            reason="damaged" if status == "unreadable" else "confirmed",
            template_class_id=lots.choice(classes),
            base_revision=2**40,
            bundle_starts=[],
        )
        text = f"Apólice de seguro\nCPF {digits[:3]}.{digits[3:6]}.{digits[6:9]}-{digits[9:]}\n"
        text += " ".join(VOCABULARY[int(len(VOCABULARY) ** lots.random()) - 1] for _ in range(40))
        words = indexed_words(text)
        documents.append(document)
        entries.append(SearchEntry(number + 1, document.pk, Coverage.COMPLETE, words=words))
        passages.append(Passage(entry_id=number + 1, page=1, text=text, words=words))
    for rows in (documents, entries, passages):
        type(rows[0]).objects.bulk_create(rows)
