"""Small files that would be huge once opened."""

import gzip
import io
import struct
import zipfile
import zlib
from functools import cache

from tests.core.workbooks import Page, opendocument, xls
from tests.documents.reading.samples import handmade, shown, stream
from tests.security.parsers import workbook, zipped

MB = 2**20


@cache
def deflated(megabytes):
    """A raw stream of spaces. One flushed block is repeated, which is far quicker than packing them all."""
    packer = zlib.compressobj(wbits=-15)
    return (packer.compress(b" " * MB) + packer.flush(zlib.Z_FULL_FLUSH)) * megabytes + packer.flush()


def gzip_bomb(megabytes=1000):
    return gzip.compress(b" " * MB) * megabytes


def zip_bomb(name, others=(), stated=1000 * MB):
    """The member `name` expands to 1,000 MB. A smaller `stated` size lies, with a checksum to match."""
    data = bytearray(zipped({**dict(others), name: deflated(1000)}, zipfile.ZIP_STORED))
    checksum = zlib.crc32(b" " * min(stated, MB))
    for method in (data.rindex(b"PK\x03\x04") + 8, data.rindex(b"PK\x01\x02") + 10):
        struct.pack_into("<H4xII", data, method, zipfile.ZIP_DEFLATED, checksum, len(deflated(1000)))
        struct.pack_into("<I", data, method + 14, stated)
    return bytes(data)


def workbook_bomb(**options):
    with zipfile.ZipFile(io.BytesIO(workbook(["file", "id"]))) as book:
        parts = {name: book.read(name) for name in book.namelist() if name != "xl/styles.xml"}
    return zip_bomb("xl/styles.xml", parts, **options)


def repeated_cells(rows, columns, text="a"):
    repeats = f'table:number-columns-repeated="{columns}" office:value-type="string"'
    cell = f"<table:table-cell {repeats}><text:p>{text}</text:p></table:table-cell>"
    row = f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>'
    return opendocument(f'<table:table table:name="a">{row}</table:table>')


def endless_xls():
    """Its workbook's first sector names itself as the next."""
    data = bytearray(xls(Page([["a"]])))
    directory = struct.unpack_from("<i", data, 48)[0]
    root, stream = (512 + directory * 512 + 128 * entry for entry in (0, 1))
    struct.pack_into("<ii", data, root + 116, 0, 4096)
    struct.pack_into("<ii", data, stream + 116, 0, 100)
    struct.pack_into("<ii", data, 60, len(data) // 512 - 1, 1)
    return bytes(data) + bytes(512)


def many_pages(count):
    tree = b"/Kids [%s] /Count %d" % (b"3 0 R " * count, count)
    return handmade(shown(b"Recibo")).replace(b"/Kids [3 0 R] /Count 1", tree)


def giant_page():
    return handmade(shown(b"Recibo")).replace(b"[0 0 600 800]", b"[0 0 14400 14400]")


def giant_image():
    """A thousand million pixels."""
    entries = b"/Subtype /Image /Width 32000 /Height 32000 /BitsPerComponent 8 /ColorSpace /DeviceGray"
    image = stream(b"\x78\x9c" + deflated(1000), entries + b" /Filter /FlateDecode")
    content = b"q 9 0 0 9 0 0 cm /I Do Q " + shown(b"Recibo de pagamento")
    return handmade(content, extra=image, resources=b"/XObject << /I 6 0 R >>")


def content_bomb():
    return handmade(stream(b"\x78\x9c" + deflated(1000), b"/Filter /FlateDecode"))
