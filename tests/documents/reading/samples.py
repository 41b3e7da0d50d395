"""Small PDFs made for the tests."""

import io

from PIL import Image
from pypdf import PdfWriter
from reportlab.pdfgen.canvas import Canvas

HELVETICA = b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>"


def drawn(draw, size=(600, 800)):
    output = io.BytesIO()
    canvas = Canvas(output, pagesize=size)
    draw(canvas)
    canvas.save()
    return output.getvalue()


def pages(*texts, size=(600, 800)):
    def draw(canvas):
        for text in texts:
            for row, line in enumerate(text.splitlines()):
                canvas.drawString(50, size[1] - 100 - 14 * row, line)
            canvas.showPage()

    return drawn(draw, size)


def edited(data, edit):
    writer = PdfWriter(clone_from=io.BytesIO(data))
    edit(writer)
    output = io.BytesIO()
    writer.write(output)
    return output.getvalue()


def stream(content, entries=b""):
    return b"<< %s /Length %d >>\nstream\n%s\nendstream" % (entries, len(content), content)


def handmade(content, font=HELVETICA, extra=b"null", catalog=b"", resources=b""):
    """One page, with `font` as /F and `extra` as object 6."""
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R %s >>" % catalog,
        b"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents 4 0 R"
        b" /Resources << /Font << /F 5 0 R >> %s >> >>" % resources,
        content if content.startswith(b"<<") else stream(content),
        font,
        extra,
    ]
    data, table = b"%PDF-1.7\n", b"xref\n0 7\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    return data + table + b"trailer\n<< /Size 7 /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % len(data)


def shown(text):
    return b"BT /F 12 Tf 50 700 Td (%s) Tj ET" % text


def with_glyph(code):
    """Two lines, where the glyph in the middle of "con?rma" maps to the UTF-16 `code`."""
    cmap = b"begincmap 1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfchar <3F> <%s> endbfchar"
    content = shown(b"con?rma") + b" BT /F 9 Tf 80 600 Td (fim) Tj ET"
    return handmade(content, HELVETICA[:-2] + b"/ToUnicode 6 0 R >>", stream(cmap % code + b" endcmap"))


def photo():
    output = io.BytesIO()
    Image.new("RGB", (40, 30), "grey").save(output, "JPEG")
    return output.getvalue()


def opened(image):
    return Image.open(io.BytesIO(image))
