"""What the child finds in a message. Its code runs here in the tests' own process."""

import base64
import codecs
import quopri
from datetime import UTC, datetime
from email.header import Header
from urllib.parse import quote

import pytest
from asn1crypto import cms
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from documents.reading import UnreadableError, attachments, mail
from documents.reading.mime import header_text
from tests.documents.mail.outlook import attached, item, msg
from tests.messages import SENDER, SUBJECT, eml, image, message, zipped

PDF = b"%PDF-1.4\nbody\n%%EOF\n"
SENT = datetime(2026, 3, 10, 17, 30, tzinfo=UTC)
NAME = "Apólice nº 1.pdf"


@pytest.fixture(autouse=True, scope="module")
def in_this_process():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            attachments, "run_in_child", lambda name, data, **more: mail.OPERATIONS[name](data, **more)
        )
        yield


def opened(data):
    return attachments.open_message(data, 2**20)


def listed(data):
    return [(one.path, one.reason) for one in opened(data).files]


def by_hand(headers, body=PDF, top=b"From: a@b.example"):
    part = headers + b"\nContent-Transfer-Encoding: base64\n\n" + base64.encodebytes(body)
    return top + b'\nContent-Type: multipart/mixed; boundary="x"\n\n--x\n' + part + b"\n--x--\n"


def envelope(content):
    inner = {"content_type": "data", **({"content": content} if content else {})}
    serial = {"subject_key_identifier": b"1"}
    signer = {"version": "v3", "sid": serial, "digest_algorithm": {"algorithm": "sha256"}, "signature": b"1"}
    signer["signature_algorithm"] = {"algorithm": "rsassa_pkcs1v15"}
    signed = {"version": "v1", "digest_algorithms": [], "encap_content_info": inner, "signer_infos": [signer]}
    return cms.ContentInfo({"content_type": "signed_data", "content": signed}).dump()


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: codecs.BOM_UTF8 + data,
        lambda data: data.decode().encode("utf-16"),
        lambda data: b"\r\n\r\n" + data,
        lambda data: b"From ana@b.example Tue Mar 10 14:30:00 2026\n" + data,
        lambda data: b">From - Tue Mar 10 14:30:00 2026\n" + data,
        lambda data: b"X-Spam: a line that\na filter broke\n" + data,
    ],
)
def test_a_message_is_the_same_however_it_was_saved(saved):
    found = opened(saved(eml((NAME, PDF))))
    assert (found.heading.sender, found.heading.subject, found.heading.sent_at) == (SENDER, SUBJECT, SENT)
    assert [(one.path, one.reason, bytes(one.data)) for one in found.files] == [(NAME, "", PDF)]


@pytest.mark.parametrize(
    "parameter",
    [
        b"filename*=utf-8''Ap%C3%B3lice%20n%C2%BA%201.pdf",
        b"filename*0*=iso-8859-1''Ap%F3lice%20; filename*1*=n%BA%201.pdf",
        b"filename*=utf-8''Ap%F3lice%20n%BA%201.pdf",
        b"filename=\"Apolice.pdf\"; filename*=UTF-8''Ap%C3%B3lice%20n%C2%BA%201.pdf",
        b'filename="=?utf-8?Q?Ap=C3?=\n =?utf-8?Q?=B3lice_n=C2=BA_1.pdf?="',
        b"filename==?iso-8859-1?Q?Ap=C3=B3lice_n=C2=BA_1.pdf?=",
        b'filename="=?x-unknown?Q?Ap=C3=B3lice?= n\xc2\xba 1.pdf"',
        b"filename=" + NAME.encode(),
        b'filename="' + NAME.encode("cp1252") + b'"',
        b'filename="C:\\\\Users\\\\' + NAME.encode() + b'"',
        b'filename="' + NAME.encode()[:-4] + b'"',
    ],
)
def test_a_name_is_read_in_every_spelling(parameter):
    headers = b"Content-Type: application/octet-stream\nContent-Disposition: attachment; " + parameter
    assert listed(by_hand(headers)) == [(NAME, "")]


@given(st.text(st.characters(categories=("L", "N")), min_size=1, max_size=80), st.booleans())
def test_any_name_survives_both_encodings(name, words):
    encoded = (
        f'name="{Header(f"{name}.pdf", "utf-8").encode()}"' if words else f"name*=utf-8''{quote(name)}.pdf"
    )
    assert listed(by_hand(f"Content-Type: application/pdf; {encoded}".encode())) == [(f"{name}.pdf", "")]


@given(st.lists(st.sampled_from(["=?", "?=", "utf-8", "?q?", "?b?", "=C3", "é", " ", "idna", "\0", "A"])))
def test_no_header_raises(pieces):
    assert "\n" not in header_text("".join(pieces))


@given(st.data())
def test_a_changed_message_is_opened_or_refused(data):
    whole = data.draw(
        st.sampled_from([eml((NAME, PDF), message(("a.zip", zipped({"b.pdf": PDF})))), OUTLOOK])
    )
    at = data.draw(st.integers(0, len(whole)))
    changed = whole[:at] + data.draw(st.binary(max_size=8)) + whole[at + data.draw(st.integers(0, 200)) :]
    try:
        assert all(one.reason or one.data for one in opened(changed).files)
    except UnreadableError as error:
        assert error.problem == "wrong_content"


@pytest.mark.parametrize(
    ("top", "expected"),
    [
        (b"Date: ontem", None),
        (b"Date: 31 Feb 2026 10:00 +9999", None),
        (b"Date: 10 Mar 26 17:30 GMT", SENT),
        (b"Date: ?\nReceived: by mx; Tue, 10 Mar 2026 14:30:00 -0300 (BRT)", SENT),
    ],
)
def test_a_bad_date_costs_nothing_else(top, expected):
    found = opened(by_hand(b"Content-Type: application/pdf", top=top))
    assert (found.heading.sent_at, [one.path for one in found.files]) == (expected, [".pdf"])


@pytest.mark.parametrize(
    ("label", "encoding"),
    [("utf-8", "cp1252"), ("latin1", "utf-8"), ("?", "utf-8"), ("iso-8859-1", "cp1252")],
)
def test_a_body_is_read_under_a_wrong_label(label, encoding):
    text = "A renovação da apólice – já está disponível para o cliente"
    head = f"From: a@b.example\nContent-Type: text/plain; charset={label}\n"
    head += "Content-Transfer-Encoding: quoted-printable\n\n"
    assert text in mail.message_lines(head.encode() + quopri.encodestring(text.encode(encoding)))


def test_the_text_has_the_headings_the_fuller_body_and_the_names():
    inner = message(
        (NAME, PDF), subject="Emissão", body="Veja em HTML", html="<p>Prezado <b>Otávio</b>, segue.</p>"
    )
    lines = [line for line in mail.message_lines(eml(inner, sender="ana@b.example")) if line.strip()]
    recipient = "→ mesa@corretora.example"
    assert lines == [
        *(SUBJECT, "ana@b.example", recipient, "Segue em anexo.", mail.RULE),
        *("Emissão", SENDER, recipient, "Prezado Otávio, segue.", mail.RULE, NAME),
    ]


def test_forwarded_messages_and_zips_are_opened_in_every_form():
    inner = eml(("a.pdf", PDF), subject="Original")
    archive = zipped({"x/b.pdf": PDF, "in.zip": zipped({"c.pdf": PDF, "m.eml": inner})})
    files = opened(
        eml(
            message(("d.pdf", PDF), subject="Outra"), ("m.eml", inner), ("m.msg", OUTLOOK), ("z.zip", archive)
        )
    ).files
    assert [(one.path, one.forwarded and one.forwarded.subject) for one in files] == [
        *(("d.pdf", "Outra"), ("a.pdf", "Original"), (NAME, SUBJECT), ("e.pdf", "Emissão")),
        *(("z.zip/x/b.pdf", None), ("z.zip/in.zip/c.pdf", None), ("z.zip/in.zip/a.pdf", "Original")),
    ]
    assert listed(by_hand(b'Content-Type: message/rfc822; name="Re: v1.pdf"', inner)) == [("a.pdf", "")]


def test_every_message_of_an_mbox_is_opened():
    mbox = b"".join(
        b"From a@b.example Tue Mar 10 14:30:00 2026\n" + eml((name, PDF)) for name in ("a.pdf", "b.pdf")
    )
    assert listed(mbox) == [("a.pdf", ""), ("b.pdf", "")]


def test_what_is_no_document_is_listed_with_its_reason():
    locked = bytearray(zipped({"a.pdf": PDF}))
    locked[locked.index(b"PK\1\2") + 8] |= 1
    files = {
        "a.xlsx": (zipped({"[Content_Types].xml": ""}), "unsupported"),
        "nfe.xml": (b"<nfe/>", "unsupported"),
        "winmail.dat": (b"\x78\x9f\x3e\x22" + PDF, "winmail"),
        "empty.pdf": (b"", "empty_file"),
        "page.pdf": (b"<html>", "damaged"),
        "big.pdf": (PDF + bytes(2**20), "file_too_large"),
        "cut.zip": (zipped({"a.pdf": PDF})[:-9], "not_a_zip"),
        "cut.msg": (OUTLOOK[:600], "damaged"),
        "invite.ics": (b"BEGIN:VCALENDAR", "no_document"),
        "smime.p7s": (envelope(None), "signature"),
        "a.pdf.p7s": (envelope(None), "signature"),
        "b.pdf.p7s": (envelope(PDF), ""),
    }
    data = eml(
        *((name, content) for name, (content, _reason) in files.items()), ("locked.zip", bytes(locked))
    )
    expected = [(name, reason) for name, (_content, reason) in files.items()]
    assert listed(data) == [*expected, ("locked.zip/a.pdf", "encrypted_entry")]


def test_a_message_that_was_cut_says_so():
    assert listed(eml(("a.pdf", PDF), ("b.pdf", PDF * 50))[:-400])[-1] == ("", "cut_short")


def test_a_signature_around_the_whole_message_is_opened_and_encryption_is_named():
    headers = b"Content-Type: application/pkcs7-mime; name=smime.p7m"
    content = eml(("a.pdf", PDF), subject="", sender="", date="")
    assert [(one.path, one.forwarded) for one in opened(by_hand(headers, envelope(content))).files] == [
        ("a.pdf", None)
    ]
    encrypted = envelope(content).replace(b"\x01\x07\x02", b"\x01\x07\x03")
    assert listed(by_hand(headers, encrypted)) == [("smime.p7m", "encrypted_message")]


def test_the_limits_hold_for_all_levels_together(monkeypatch):
    nested = message(("a.pdf", PDF))
    for _ in range(9):
        nested = message(nested)
    assert [reason for _path, reason in listed(nested.as_bytes())] == ["too_deep"]
    data = eml(("a.pdf", PDF), message(("b.pdf", PDF), ("c.pdf", PDF), ("z.zip", zipped({"d.pdf": PDF}))))
    monkeypatch.setattr(mail, "MOST_BYTES", 2 * len(PDF))
    assert listed(data) == [("a.pdf", ""), ("b.pdf", ""), ("c.pdf", "over_limit"), ("z.zip", "over_limit")]
    monkeypatch.setattr(mail, "MOST_FILES", 3)
    assert listed(data) == [("a.pdf", ""), ("b.pdf", ""), ("", "over_limit")]


def camera():
    exif = Image.Exif()
    exif[0x010F] = "Camera"
    return exif


INLINE, ATTACHED = {"disposition": "inline", "cid": "<i1>"}, {"cid": "<i1>"}


@pytest.mark.parametrize(
    ("name", "data", "options", "tag", "reason"),
    [
        ("t.gif", image(1, 1, "GIF"), INLINE, "", "decoration"),
        ("image001.png", image(320, 90), INLINE, '<img src="cid:i1">', "decoration"),
        ("image001.png", image(320, 90), {}, "", "decoration"),
        ("campanha.jpg", image(1400, 420, "JPEG"), INLINE, '<img src="cid:i1">', "decoration"),
        ("marca.png", image(900, 900), ATTACHED, '<img width="120" src="cid:i1">', "decoration"),
        ("icon.png", image(48, 48), {}, "", "decoration"),
        ("image0.jpeg", image(320, 240, "JPEG"), INLINE, '<img src="cid:i1">', ""),
        ("IMG_1.jpg", image(600, 338, "JPEG", exif=camera()), INLINE, '<img width=200 src="cid:i1">', ""),
        ("image002.png", image(800, 1100), INLINE, '<img style="max-width:100%" src="cid:i1">', ""),
        ("cupom.png", image(300, 900), INLINE, "", ""),
        ("recorte.png", image(700, 220), ATTACHED, "", ""),
        ("foto.webp", image(800, 1100, "WEBP"), INLINE, "", "unsupported"),
        ("a.pdf", PDF, INLINE, '<img src="cid:i1">', ""),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_logos_are_passed_over_and_photos_are_not(name, data, options, tag, reason):
    assert listed(eml((name, data, options), html=f"<p>Segue</p>{tag}")) == [(name, reason)]


def test_an_image_written_into_the_body_is_found():
    photo = base64.b64encode(image(800, 1100)).decode()
    assert listed(eml(html=f'<img src="data:image/png;base64,{photo}">')) == [(".png", "")]


TICKS = (SENT - datetime(1601, 1, 1, tzinfo=UTC)).total_seconds()
HEADING = {0x37: SUBJECT, 0x39: int(TICKS) * 10**7, 0xC1A: "Emissão Aurora", 0xC1F: "/O=EXCHANGE/CN=1"}
HEADING[0x5D01] = "emissao@aurora.example"
EMBEDDED = item({0x37: "Emissão", 0x1000: "Texto interno"}, attached("e.pdf", PDF), header=24)
OUTLOOK = msg(
    item({**HEADING, 0x1000: "Segue"}, attached(NAME, PDF + bytes(5000)), attached("Emissão", EMBEDDED))
)


def test_an_outlook_file_gives_its_heading_files_and_embedded_message():
    found = opened(OUTLOOK)
    assert (found.heading.sender, found.heading.subject, found.heading.sent_at) == (SENDER, SUBJECT, SENT)
    assert [(one.path, bytes(one.data)) for one in found.files] == [(NAME, PDF + bytes(5000)), ("e.pdf", PDF)]
    assert "Texto interno" in mail.message_lines(OUTLOOK)


@pytest.mark.parametrize(
    ("page", "encoding"), [({}, "cp1252"), ({0x3FFD: 850}, "cp850"), ({0x3FFD: 7}, "cp1252")]
)
def test_an_old_outlook_file_is_read_in_its_code_page(page, encoding):
    properties = {**HEADING, **page, 0x1013: "<p>Olá, Otávio</p>".encode(), 0x3FDE: 65001}
    link = item({0x3707: "nuvem.pdf", 0x3705: 7}, header=8)
    data = msg(item(properties, attached(NAME, PDF, encoding=encoding), link, encoding=encoding))
    assert (opened(data).heading.subject, listed(data)) == (
        SUBJECT,
        [(NAME, ""), ("nuvem.pdf", "not_included")],
    )
    assert "Olá, Otávio" in mail.message_lines(data)
