"""Field extraction, taught by typing the values of one document of each class.

    python benchmarks/fields.py DIR [--cache FOLDER] [--samples] [--errors] [--quick]

DIR has one sub-folder of PDFs per class. Truth comes from an invoice's embedded XML or from a pattern over
PDFium's plain text, and is normalised here, not by the extractor. Each class is taught three times, from its
first, middle and last document, and read on the rest. A field that cannot be taught counts as flagged.
"""

import datetime
import json
import re
import unicodedata
from collections import Counter, defaultdict, namedtuple
from decimal import Decimal
from pathlib import Path

import pypdfium2 as pdfium

from benchmarks import running
from benchmarks.running import few, progress
from documents.fields import extraction
from documents.reading.boxes import from_json
from documents.reading.words import words
from documents.samples import TEMPLATES, make_sample

Example = namedtuple("Example", "name pages truth")  # Truth: {field: (type, as typed, normal form)}.

DOCUMENTS, PAGES, SAMPLES = 12, 4, 3

# A field is (type, spelling, pattern). A pattern that starts with "<" is for the embedded XML.
MATCH = {
    "number": ("text", "", r"Nº (\d+)"),
    "stadium": ("text", "", r"ESTÁDIO (.+)\nJOGO"),
    "date": ("date", "%d/%m/%Y", r"DATA (\d\d/\d\d/\d{4})"),
    "expenses": ("money", ",", r"TOTAL DAS DESPESAS \(.*\) ([\d.,]+)"),
    "home club": ("cpf_cnpj", "", r"A RECEBER\n[^/]*?(\d\d\.\d{3}\.\d{3}/\d{4}-\d\d)"),
}
INVOICE = {
    "number": ("text", "", r"<rsm:(?:Header)?ExchangedDocument>.*?<ram:ID>(.*?)<"),
    "date": ("date", "%d.%m.%Y", r"<ram:IssueDateTime>.*?>(\d{8})<"),
    "total": ("money", ",", r"<ram:GrandTotalAmount.*?>(.*?)<"),
}
CLASSES = {
    "dgs-pt--vacinacao-diario": {
        "date": ("date", "%d/%m/%Y", r"CONTINENTAL\s+(\d\d/\d\d/\d{4})"),
        "until": ("date", "%d/%m/%Y", r"até (\d\d/\d\d/\d{4})"),
        "influenza": ("number", ",", r"GRIPE \| VACINAÇÃO\s+(\d \d{3} \d{3})"),
    },
    **{f"federacao-futebol-{state}--boletim-financeiro": MATCH for state in ("ce", "go", "mg", "rs")},
    "ferd--rechnung--facturx": INVOICE,
    "ferd--rechnung--zugferd20": INVOICE,
    "fnfe--facture": INVOICE | {"date": ("date", "%d/%m/%Y", INVOICE["date"][2])},
    "leon-petrou--invoice": {
        "number": ("text", "", r"308-8851 (\d+)"),
        "date": ("date", "%m/%d/%Y", r"WeWork (\S+)"),
        "customer": ("text", "", r"Bill To:\n(.+)"),
        "total": ("money", ".", r"Total (\d+)"),
    },
    "mustang--rechnung": INVOICE,
    "robopro--invoice": {
        "number": ("text", "", r"(\d+)\nCUSTOMER ID"),
        "date": ("date", "%Y/%m/%d", r"(\d{4}/\d\d/\d\d)"),
        "customer": ("text", "", r"Days\n(.+)"),
        "total": ("money", ",", r"([\d ]+,\d\d)\nIf you"),
    },
    "sbi--forex-card-rates--v2024": {
        "date": ("date", "%d-%m-%Y", r"Date (\d\d-\d\d-\d{4})"),
        "dollar buy": ("number", ".", r"USD/INR ([\d.]+)"),
        "euro sell": ("number", ".", r"EUR/INR [\d.]+ ([\d.]+)"),
    },
}


def normal(type, spelling, printed):
    if type == "date":
        return datetime.datetime.strptime(printed, spelling).date().isoformat()
    if type in ("money", "number"):
        number = Decimal(re.sub(rf"[^-\d{spelling}]", "", printed).replace(",", "."))
        return f"{number:.2f}" if type == "money" else str(number)
    printed = unicodedata.normalize("NFKC", printed)  # As all text is on reading: "m²" is "m2".
    return re.sub(r"\W", "", printed) if type == "cpf_cnpj" else " ".join(printed.split())


def as_printed(type, spelling, stored):
    if type == "date":
        return datetime.datetime.strptime(stored, "%Y%m%d").strftime(spelling)
    return f"{Decimal(stored):.2f}".replace(".", spelling) if type == "money" else stored


def read_pages(data, kept):
    if kept and kept.exists():
        content = kept.read_bytes()
    else:
        content = words(data, list(range(1, min(len(pdfium.PdfDocument(data)), PAGES) + 1)))
        if kept:
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_bytes(content)
    return {number: from_json(page) for number, page in enumerate(json.loads(content), 1)}


def real_examples(folder, cache):
    files = sorted(folder.glob("*.pdf"))
    for file in files[:: max(1, len(files) // DOCUMENTS)][:DOCUMENTS]:
        pdf = pdfium.PdfDocument(file)
        text = "\n".join(pdf[n].get_textpage().get_text_range() for n in range(min(len(pdf), PAGES)))
        attached = [pdf.get_attachment(n) for n in range(pdf.count_attachments())]
        xml = "".join(bytes(a.get_data()).decode() for a in attached if a.get_name().endswith(".xml"))
        truth = {}
        for field, (type, spelling, pattern) in CLASSES[folder.name].items():
            embedded = pattern.startswith("<")
            match = re.search(pattern, xml, re.S) if embedded else re.search(pattern, text.replace("\r", ""))
            if match:
                printed = as_printed(type, spelling, match[1]) if embedded else match[1].strip()
                truth[field] = (type, printed, normal(type, spelling, printed))
        pages = read_pages(file.read_bytes(), cache and cache / folder.name / f"{file.name}.json")
        yield Example(file.name, pages, truth)


def generated_examples(path, cache):
    kinds = (
        ("date", "%d/%m/%Y", r"\d\d/\d\d/\d{4}"),
        ("money", ",", r"R\$ [\d.,]+"),
        ("cpf_cnpj", "", r"[\d.]{11}-\d\d|[\w.]{10}/\w{4}-\d\d"),
        ("text", "", ".*"),
    )
    for seed in range(SAMPLES):
        sample, truth = make_sample(path, seed), {}
        for field, printed in sample.values.items():
            type, spelling, _ = next(kind for kind in kinds if re.fullmatch(kind[2], printed))
            truth[field] = (type, printed, normal(type, spelling, printed))
        yield Example(
            sample.filename, read_pages(sample.data, cache and cache / f"{sample.filename}.json"), truth
        )


def answer_when_asked(type, printed, meant):
    """The page asks the reviewer how to read a value that reads two ways, once for the field."""
    try:
        extraction.parse_value(type, printed)
    except extraction.AmbiguousValueError:
        return "br" if extraction.parse_value(type, printed, "br") == meant else "en"
    except extraction.InvalidValueError:
        pass
    return ""


def score(examples, teacher):
    """Yields (outcome, detail) for each value of the documents that did not teach."""
    rest = [example for example in examples if example is not teacher]
    for field, (type, printed, meant) in teacher.truth.items():
        convention = extraction.convention_of(type, printed) or extraction.infer_convention(
            type, teacher.pages
        )
        convention = convention or answer_when_asked(type, printed, meant)
        places = extraction.locate(teacher.pages, printed, type)
        try:
            rules = [extraction.learn(teacher.pages, places, type, field)]
        except extraction.NoAnchorError:
            rules = []
        for example in (example for example in rest if field in example.truth):
            pages = {n: example.pages[n] for n in extraction.pages_needed(rules, len(example.pages))}
            found, wanted = extraction.extract(rules, pages, type, convention), example.truth[field][2]
            outcome = "right" if found.value == wanted else "flagged" if found.flag else "wrong"
            flag = found.flag if rules else "untaught"
            yield outcome, f"{field}: {teacher.name} > {example.name}: {wanted!r}, {found.printed!r} {flag}"


def report(name, counts):
    total = counts.total()
    shares = "  ".join(
        f"{kind} {counts[kind] / max(total, 1):6.1%}" for kind in ("right", "flagged", "wrong")
    )
    print(f"{name:48} {total:5} values  {shares}", flush=True)


def main():
    parser = running.parser(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cache", type=Path, help="keep the pages' words here")
    parser.add_argument("--samples", action="store_true", help="use the generated samples instead")
    parser.add_argument("--errors", action="store_true", help="list what is not right")
    parser.add_argument("--only", default="", help="a pattern for the classes' names")
    options = parser.parse_args()
    by_teacher = defaultdict(Counter)
    names = filter(re.compile(options.only).search, TEMPLATES if options.samples else CLASSES)
    for name in progress(few(names, 4), "classes"):
        if options.samples:
            examples = list(generated_examples(name, options.cache))
        else:
            examples = list(real_examples(options.folder / name, options.cache))
        counts = Counter()
        for choice, at in (("first", 0), ("middle", len(examples) // 2), ("last", -1)):
            for outcome, detail in score(examples, examples[at]):
                counts[outcome] += 1
                by_teacher[choice][outcome] += 1
                if options.errors and outcome != "right":
                    print(f"    {outcome} {detail}")
        report(name, counts)
    for choice, counts in by_teacher.items():
        report(f"Taught from the {choice} document", counts)
    report("All", sum(by_teacher.values(), Counter()))


if __name__ == "__main__":
    main()
