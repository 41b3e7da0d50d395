"""How much the other spellings of numbers and words add to the search index.

    python benchmarks/spellings.py [FOLDER] [--quick]

It reads the sample documents, or the PDFs in a folder, and fills SQLite's index with and without them.
"""

import sqlite3
import time
from pathlib import Path

import pypdfium2 as pdfium

from benchmarks.running import ARGUMENTS, few, progress
from documents.fulltext.words import RESPELLED, indexed_words
from documents.samples import TEMPLATES, make_sample


def texts(source):
    try:
        return [page.get_textpage().get_text_range() for page in pdfium.PdfDocument(source)]
    except pdfium.PdfiumError:
        return []


def size(documents):
    """The bytes of the words and of their index."""
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE search USING fts5(words, tokenize='ascii', columnsize=0)")
    database.executemany("INSERT INTO search VALUES (?)", [("".join(pages),) for pages in documents])
    database.execute("INSERT INTO search(search) VALUES ('optimize')")
    return database.execute(
        "SELECT (SELECT SUM(LENGTH(block)) FROM search_data) + SUM(LENGTH(words)) FROM search"
    ).fetchone()[0]


if __name__ == "__main__":
    samples = (make_sample(path, seed).data for path in TEMPLATES for seed in range(20))
    files = sorted(Path(ARGUMENTS[0]).rglob("*.pdf")) if ARGUMENTS else samples
    read = list(filter(None, map(texts, progress(few(files, 100), "reading"))))
    started = time.process_time()
    words = [list(map(indexed_words, pages)) for pages in read]
    spent = (time.process_time() - started) * 1000 / sum(map(len, read))
    printed = [[page.partition(RESPELLED)[0] for page in pages] for pages in words]
    print(f"{len(read)} documents: {size(words) / size(printed) - 1:.1%} larger, {spent:.1f} ms a page")
