"""E-mail messages, and what people attach to them."""

import io
import mimetypes
import zipfile
from email.message import EmailMessage

from PIL import Image

SENDER = "Emissão Aurora <emissao@aurora.example>"
SUBJECT = "Renovação da apólice"
DATE = "Tue, 10 Mar 2026 14:30:00 -0300"


def message(*files, subject=SUBJECT, sender=SENDER, date=DATE, body="Segue em anexo.", html=None):
    """Make a message with attachments.

    Each file is (name, bytes), then perhaps `add_attachment`'s options, or a message to forward.
    """
    made = EmailMessage()
    for name, value in {
        "From": sender,
        "To": "mesa@corretora.example",
        "Subject": subject,
        "Date": date,
    }.items():
        if value:
            made[name] = value
    made.set_content(body)
    if html:
        made.add_alternative(html, subtype="html")
    for file in files:
        if isinstance(file, EmailMessage):
            made.add_attachment(file)
            continue
        name, data, options = (*file, {})[:3]
        guessed = mimetypes.guess_type(name or "")[0] or "application/octet-stream"
        maintype, subtype = guessed.replace("message/rfc822", "application/octet-stream").split("/")
        made.add_attachment(data, **{"maintype": maintype, "subtype": subtype, "filename": name, **options})
    return made


def eml(*files, **options):
    return message(*files, **options).as_bytes()


def image(width, height, kind="PNG", **options):
    output = io.BytesIO()
    Image.new("RGB", (width, height), "white").save(output, kind, **options)
    return output.getvalue()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return output.getvalue()
