"""The parsers that the project wrote, each with its own errors and some good input to start from.

test_parsers.py drives them with Hypothesis, and benchmarks/fuzz.py with coverage guidance.
"""

import gzip
import io
import zipfile
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from django.core.files.base import ContentFile

from core.dates import parse_date
from core.decoding import decode_text
from core.errors import RefusedError
from core.exports import table_file
from core.tables import read_sheets, read_table
from core.workbooks.masks import show
from documents.fields.extraction.errors import AmbiguousValueError, InvalidValueError
from documents.fields.extraction.values import TYPES, parse_value
from documents.fulltext.words import indexed_words, parse_query
from documents.inflow.manifests import match_manifest, read_manifest
from documents.inflow.plans import plan_files
from documents.inflow.zips import Zip
from documents.privacy import find_spans, redact_text
from documents.reading import Kind, UnreadableError, protocol
from documents.reading.unpaged import read_unpaged
from documents.retention.history.labels import meaning, read_label_map
from documents.retention.history.rows import Tally, read_columns, usable_rows
from documents.retention.schedule.periods import MAX_YEARS, PeriodError, parse_period, parse_phase
from documents.retention.schedule.reading import read_schedule
from models_registry.classes import slug_of, split_path


class Parser(NamedTuple):
    parse: Callable
    refusals: tuple[type[Exception], ...]
    seeds: list[bytes]
    takes_text: bool

    def check(self, data):
        """Raises whatever is neither an answer nor the parser's own refusal."""
        with suppress(*self.refusals):
            self.parse(_text(data) if self.takes_text else data)


PARSERS = {}


def parser(*seeds, refusals=(RefusedError,), text=False):
    def register(parse):
        encoded = [seed.encode() if isinstance(seed, str) else seed for seed in seeds]
        PARSERS[parse.__name__] = Parser(parse, refusals, encoded, text)
        return parse

    return register


def _text(data):
    try:
        return data.decode("utf-8", "surrogatepass")  # JSON can carry a lone surrogate.
    except UnicodeDecodeError:
        return data.decode("utf-8", "replace")


def zipped(members, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, method)
    return file.getvalue()


def workbook(*rows):
    with table_file(rows[0], rows[1:], "xlsx") as file, zipfile.ZipFile(file) as book:
        parts = {name: book.read(name) for name in book.namelist() if name != "docProps/core.xml"}
    return zipped(parts)  # Without the time of day, so that a seeded run repeats.


SCHEDULE = (
    "Código;Assunto;Fase corrente;Fase intermediária;Destinação final;Observações\n"
    "000;Administração;;;;\n010;Contratos;Enquanto vigorar;5 anos;Eliminação;\n"
    '010.1;Atas;2 anos a contar do arquivamento;"dez (10) anos";Guarda permanente;Ver 010\n'
)
HISTORY = 'html,label,date\n"<p>Recibo de <b>aluguel</b></p>",5 anos,31/12/2020\nAta,010.1,2020-01-31\n'
MANIFEST = "arquivo;id;unidade;data\na/um.pdf;17;Matriz;31/12/2025\ndois;18;Filial;2025-01-02\n"
DOCX = '<w:document xmlns:w="w"><w:p><w:r><w:t>Ata</w:t><w:tab/></w:r></w:p><w:del/></w:document>'
PERSON = (
    "Segurado: MARIA DA SILVA Exemplo, CPF 123.456.789-09\nRua das Flores, 12, ap. 3 - CEP 01234-567\n"
    "maria@example.org (11) 91234-5678 Sr. João d'Ávila e Aurora Seguros S.A. placa ABC1D23"
)


@parser("2025-12-31T10:00Z", "31/12/2025 10:00", text=True)
def dates(text):
    if day := parse_date(text):
        assert parse_date(day.isoformat()) == day


@parser(
    "2 (dois) anos e 6 meses a contar do fim da vigência",
    "vinte e cinco anos e meio|Até a aprovação",
    "1,5 years after closing",
    refusals=(PeriodError,),
    text=True,
)
def periods(text):
    meaning(text)
    assert 0 <= (parse_period(text).months or 0) <= MAX_YEARS * 12
    parse_phase(*text.partition("|")[::2], "anos")


@parser(MANIFEST.encode("utf-16"), MANIFEST.encode("utf-16-be"), SCHEDULE.encode("cp1252"), refusals=())
def decoding(data):
    assert b"\x00" not in (decode_text(data) or "").encode()


@parser("sep=;\r\n" + MANIFEST, HISTORY, gzip.compress(HISTORY.encode(), mtime=0), workbook(["id"], [1.5]))
def tables(data):
    table = read_table(data, "table")
    for row in table.rows:
        "".join(row[column] for column in table.columns).encode()
    read_table(data, "table", ["id"])


@parser(
    '[=1]0" ano";[Red]#,##0.0\\ "anos";General', "000\\.000\\-00", "dd/mm/yy hh:mm", refusals=(), text=True
)
def number_masks(text):
    for value in (0, 1, -2.5, 45000, 1e300):
        show(value, text)


@parser(SCHEDULE, "code,subject,parent,current (years),Elimination,Permanent\n1,A,,,,\n2,B,1,5,X,\n")
def schedules(data):
    read_schedule(read_sheets(data, "schedule"))


@parser(HISTORY, "label,code\nTrês anos,010\n")
def histories(data):
    with suppress(RefusedError):
        read_label_map(data, "map")
    columns = {"text": "html", "label": "label", "date": "date"}
    table = read_columns(data, "history", columns)
    tally = Tally(len(table.rows))
    for row, _text, _date in usable_rows(table, columns, tally, lambda _share: None):
        meaning(row["label"])
    tally.report()


@parser(MANIFEST)
def manifests(data):
    match_manifest(read_manifest(ContentFile(data, "manifest.csv")), ["a/um.pdf", "b/um.pdf", "dois.pdf"])


@parser(
    zipped({"a/um.pdf": "%PDF-", "../é\\dois.pdf": "x" * 99, "manifest.csv": MANIFEST}),
    zipped({"a/um.pdf": "%PDF-"}, zipfile.ZIP_STORED),
)
def zips(data):
    archive = Zip(io.BytesIO(data), len(data))
    for place, path in enumerate(archive.paths):
        assert not {"", "..", "."} & set(path.split("/")[1:]) and not path.startswith(("/", "../"))
        with suppress(RefusedError):
            archive.read(place)
    plan_files(archive.paths, manifest=archive.manifest())


@parser('"apólice de seguro"* 123.456-7 sinis* “a b', refusals=(), text=True)
def queries(text):
    indexed_words(text)
    for term in parse_query(text):
        assert all(word.isalnum() for words in term.spellings for word in words)


@parser(
    *("R$ (1.234,56)", "-1,234.50 USD", "31 de dezembro de 2025", "Dec 31st, 25", "12.345.678/0001-95"),
    refusals=(),
    text=True,
)
def field_values(text):
    for type in TYPES:
        for convention in ("", "br", "en"):
            with suppress(InvalidValueError, AmbiguousValueError):
                assert parse_value(type, text, convention)


@parser("Aurora / Apólice auto / v1.2", text=True)
def class_paths(text):
    for name in split_path(text):
        assert slug_of(name).encode() and not set(slug_of(name)) & set("/\\.<>\"' \x00")


@parser(
    '<![if x]><style>p{}</style><div id="conteudoDocumento"><pre>a &#233;&amp;\n</pre><td>b</div>',
    refusals=(UnreadableError,),
)
def markup(data):
    for kind in (Kind.TEXT, Kind.HTML):
        assert all(line.text.isprintable() for line in read_unpaged(data, kind).lines)


@parser(DOCX, zipped({"word/document.xml": DOCX}), zipped({"content.xml": DOCX}), refusals=(UnreadableError,))
def office(data):
    """Changed bytes seldom pass a ZIP's checksum, so anything else is read as the XML inside."""
    read_unpaged(data if data.startswith(b"PK") else zipped({"word/document.xml": data}), Kind.DOCX)


def _message():
    pipe = io.BytesIO()
    protocol.send(pipe, {"problem": None}, b"body")
    return pipe.getvalue()


@parser(_message(), refusals=(EOFError,))
def child_replies(data):
    assert isinstance(protocol.receive(io.BytesIO(data))[0], dict)


@parser(PERSON, refusals=(), text=True)
def redaction(text):
    assert all(0 <= span.start < span.end <= len(text) for span in find_spans(text, added=[text[:5]]))
    redact_text(text, released=[text[-5:]])
