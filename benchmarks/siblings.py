"""What a new template is proposed from one lesson in a sibling.

    python benchmarks/siblings.py DIR [--cache FOLDER] [--set-aside] [--errors] [--quick]

DIR has one sub-folder of PDFs per class. One document of the first template is taught by typing its values,
and the second template's documents are read. A field that the second does not print is counted apart: it
should be asked, not proposed. Truth comes from the generator, or from a pattern over PDFium's plain text.
"""

import re
from collections import Counter
from itertools import permutations
from pathlib import Path

import fields
import pypdfium2 as pdfium

from benchmarks import running
from benchmarks.running import few, progress
from documents.fields import extraction
from documents.fields.extraction.borrowing import Borrower, Example, Sibling, labels_of
from documents.fields.extraction.tables import Column, guess_rules, learn_table, read_table
from documents.samples import TEMPLATES, make_sample
from documents.samples.template import Coverages

AURORA = ("aurora/apolice-auto/v1", "aurora/apolice-auto/v2")
DAY, LINE = r"\d\d/\d\d/\d{4}", r"(\d{5}\.\d{5} \d{5}\.\d{6} \d{5}\.\d{6} \d \d{14})"
PRAWN = {
    "linha_digitavel": ("text", "", LINE),
    "vencimento": ("date", "%d/%m/%Y", rf"(?s)Vencimento.*?({DAY})"),
    "emissao": ("date", "%d/%m/%Y", rf"({DAY})"),
    "valor": ("money", ",", r"(?s)Valor do Documento.*?([\d.]+,\d\d)"),
    "beneficiario": ("text", "", r"(.+?) - CNPJ/CPF"),
    "pagador": ("text", "", r"Sacado\n(.+?) - \d"),
    "nosso_numero": ("text", "", r"Nosso número\n(\S+)"),
    "carteira": ("text", "", r"Carteira\n(\S+)"),
    "agencia": ("text", "", r"Cód. Beneficiário\n(\S+)"),
}
RGHOST = {
    "linha_digitavel": ("text", "", LINE),
    "vencimento": ("date", "%d/%m/%Y", rf"({DAY})"),
    "emissao": ("date", "%d/%m/%Y", rf"({DAY}) (?:\S+ )?DM"),
    "valor": ("money", ",", r"([\d.]+,\d\d)"),
    "beneficiario": ("text", "", r"(.+?) \d{4}[-\d]* / \d"),
    "pagador": ("text", "", r"(.+?) - \d{3}\.\d{3}\.\d{3}-"),
    "nosso_numero": ("text", "", rf"DM \w {DAY} (\S+)"),
    "agencia": ("text", "", r"(\d{4}[-\d]* / [-\d]+)"),
}
BOLETOS = {f"{bank}--boleto--prawn": PRAWN for bank in ("bradesco", "itau", "sicoob")}
BOLETOS |= {f"{bank}--boleto--rghost": RGHOST for bank in ("bradesco", "sicoob")}
fields.CLASSES |= BOLETOS
COLUMNS = [Column("cobertura", "text"), Column("limite", "money"), Column("premio", "money")]
OUTCOMES = ("right", "wrong", "asked")


def groups(set_aside):
    """Named lists of (taught, new) pairs. Every other pair of the samples is set aside."""

    def kind(path):
        return re.split("[/-]", path)[1]

    others = [pair for pair in permutations(TEMPLATES, 2) if len({*map(kind, pair)}) == 1 and pair != AURORA]
    if set_aside:
        matches = [name for name in fields.CLASSES if "futebol" in name]
        invoices = [name for name in fields.CLASSES if re.search("rechnung|facture|invoice", name)]
        return {
            "Other pairs of samples, set aside": others[1::2],
            "Match reports of another federation": list(permutations(matches, 2)),
            "Invoices of another issuer or language": list(permutations(invoices, 2)),
        }
    banks = list(permutations(BOLETOS, 2))
    return {
        "Aurora's second layout": [AURORA],
        "Another bank, same generator": [pair for pair in banks if BOLETOS[pair[0]] is BOLETOS[pair[1]]],
        "Another generator of boletos": [pair for pair in banks if BOLETOS[pair[0]] is not BOLETOS[pair[1]]],
        "Other pairs of samples": others[::2],
    }


def borrowers(teacher):
    """A reader for each field of the document. One that cannot be taught has only its name to go by."""
    lessons = {}
    for name, (type, printed, meant) in teacher.truth.items():
        places = extraction.locate(teacher.pages, printed, type)
        try:
            rule = extraction.learn(teacher.pages, places, type, name)
        except extraction.NoAnchorError:
            lessons[name] = type, "", Sibling([])
            continue
        spelling = extraction.convention_of(type, printed) or fields.answer_when_asked(type, printed, meant)
        lessons[name] = type, spelling, Sibling([rule], [Example(printed, places[0].page, places[0].box)])
    labels = {name: [name, *labels_of(sibling.rules)] for name, (*_, sibling) in lessons.items()}
    for name, (type, spelling, sibling) in lessons.items():
        rivals = [label for other in labels if other != name for label in labels[other]]
        yield Borrower(name, type, spelling, [sibling], rivals)


def score(teacher, examples, printed_names):
    for reader in borrowers(teacher):
        for example in examples:
            found = reader.read({n: example.pages[n] for n in reader.pages_needed(len(example.pages))})
            proposed = found.candidates[0].value if found.flag == "proposed" else None
            wanted = example.truth.get(reader.name, [None])[-1]
            if wanted:
                outcome = "right" if proposed == wanted else "wrong" if proposed else "asked"
            elif printed_names:
                outcome = "invented" if proposed else "absent"
            else:
                continue
            yield outcome, f"{reader.name}: {teacher.name} > {example.name}: {wanted!r}, {proposed!r}"


def coverages(path, example):
    """The table's rows, from PDFium's plain text."""
    items = next((block.items for block in TEMPLATES[path].blocks if isinstance(block, Coverages)), ())
    page = pdfium.PdfDocument(make_sample(path, int(example.name[-8:-4])).data)[0]
    rows = re.findall(r"(.+) (R\$ \S+) (R\$ \S+)", page.get_textpage().get_text_range())
    return [row for row in rows if row[0] in items]


def score_table(taught, new, examples):
    """As the product does, the columns' types are tried where the sibling's rule reads nothing."""
    teacher = examples[taught][0]
    if not (rows := coverages(taught, teacher)):
        return
    rule = learn_table(teacher.pages, COLUMNS, rows[:2])
    for example in examples[new]:
        found = read_table([rule], example.pages, COLUMNS, "br").rows
        found = (
            found or read_table(guess_rules(example.pages, COLUMNS, "br"), example.pages, COLUMNS, "br").rows
        )
        read = [tuple(row.cells[column.name].printed for column in COLUMNS) for row in found]
        yield "right" if read == coverages(new, example) else "wrong" if read else "asked"


def main():
    parser = running.parser(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cache", type=Path, help="keep the pages' words here")
    parser.add_argument("--set-aside", action="store_true", help="use the pairs that were set aside")
    parser.add_argument("--errors", action="store_true", help="list what is not right")
    options = parser.parse_args()
    examples = {}
    for title, pairs in progress(groups(options.set_aside).items(), "groups"):
        pairs = few(pairs, 2)
        for name in {name for pair in pairs for name in pair} - set(examples):
            if name in TEMPLATES:
                examples[name] = list(fields.generated_examples(name, options.cache))
            else:
                examples[name] = list(fields.real_examples(options.folder / name, options.cache))[:5]
        counts = Counter()
        for taught, new in pairs:
            for outcome, detail in score(examples[taught][0], examples[new], new in TEMPLATES):
                counts[outcome] += 1
                if options.errors and outcome not in ("right", "absent"):
                    print(f"    {outcome} {detail}")
        samples = [pair for pair in pairs if pair[0] in TEMPLATES]
        tables = Counter(outcome for pair in samples for outcome in score_table(*pair, examples))
        total = sum(counts[outcome] for outcome in OUTCOMES)
        shares = "  ".join(f"{outcome} {counts[outcome] / total:6.1%}" for outcome in OUTCOMES)
        absent = f"{counts['invented']} of {counts['invented'] + counts['absent']} absent ones proposed"
        print(f"{title:40} {len(pairs):3} pairs {total:5} values  {shares}  {absent}", flush=True)
        if tables:
            print(f"{'  coverage tables, whole':40}", *(f" {one} {tables[one]}" for one in OUTCOMES))


if __name__ == "__main__":
    main()
