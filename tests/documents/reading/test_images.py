import io
import json
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps, TiffImagePlugin
from pypdf import PdfReader

from documents.reading import Kind, Problem, as_pdf, read_file
from documents.reading.boxes import from_json
from documents.reading.client import recognise_words
from documents.reading.retouching import retouched
from documents.samples import make_sample, text_pdf
from tests.documents.reading.photos import DARK, PALE, PLACE, camera_exif, page_picture, phone_photo, saved
from tests.factories import LIFE, POLICY
from tests.support import program

Turn = Image.Transpose
STORED = {
    2: Turn.FLIP_LEFT_RIGHT,
    3: Turn.ROTATE_180,
    4: Turn.FLIP_TOP_BOTTOM,
    5: Turn.TRANSPOSE,
    6: Turn.ROTATE_90,
    7: Turn.TRANSVERSE,
    8: Turn.ROTATE_270,
}


def marked(size=(120, 160)):
    """An upright white page whose top left corner is black."""
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).rectangle((0, 0, size[0] // 3, size[1] // 4), fill="black")
    return image


def is_as_marked(data):
    page = page_picture(as_pdf(data), 60).convert("L")
    corners = [page.getpixel((x, y)) for y in (4, page.height - 4) for x in (4, 56)]
    return page.height > page.width and corners[0] < 60 and min(corners[1:]) > 200


def sizes(data):
    pages = PdfReader(io.BytesIO(as_pdf(data))).pages
    return [(round(page.mediabox.width), round(page.mediabox.height)) for page in pages]


def tiff(*frames):
    """Each frame is an image with the options that it is saved with."""
    with TiffImagePlugin.AppendingTiffWriter(output := io.BytesIO()) as writer:
        for image, options in frames:
            image.save(writer, "TIFF", **options)
            writer.newFrame()
    return output.getvalue()


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF"])
def test_every_exif_orientation_comes_out_upright(format):
    for orientation in range(10):  # Cameras write 0 and 9 too.
        stored = marked().transpose(STORED[orientation]) if orientation in STORED else marked()
        exif = Image.Exif()
        exif[274] = orientation
        assert is_as_marked(saved(stored, format, exif=exif)), orientation


def test_a_heic_is_turned_once_though_its_box_and_its_exif_both_say_so():
    assert is_as_marked((Path(__file__).parent / "files/sideways.heic").read_bytes())


def clear(mode):
    """Black all over, and transparent where the page is white."""
    image = Image.new(mode, (120, 160))
    image.putalpha(ImageOps.invert(marked().convert("L")))
    return image


CODINGS = {
    "cmyk": lambda: saved(marked().convert("CMYK"), "JPEG"),
    "progressive": lambda: saved(marked().convert("L"), "JPEG", progressive=True),
    "damaged exif": lambda: saved(marked(), "JPEG", exif=b"Exif\0\0II*\0\xff\xff\0\0junk"),
    "mpo": lambda: saved(marked(), "MPO", save_all=True, append_images=[Image.new("RGB", (30, 20))]),
    "animated": lambda: saved(marked(), "PNG", save_all=True, append_images=[Image.new("RGB", (120, 160))]),
    "16 bits": lambda: saved(
        Image.fromarray(np.asarray(marked().convert("L"), np.uint16) * 230 + 5000), "PNG"
    ),
    "palette": lambda: saved(marked().convert("P"), "PNG"),
    "clear palette": lambda: saved(clear("RGB").quantize(2), "PNG"),
    "clear": lambda: saved(clear("RGB"), "PNG"),
    "clear grey": lambda: saved(clear("L"), "PNG"),
    "group 4": lambda: saved(marked().convert("1"), "TIFF", compression="group4"),
    "white is zero": lambda: saved(marked().convert("1"), "TIFF", tiffinfo={262: 0}),
    "jpeg in tiff": lambda: saved(marked(), "TIFF", compression="jpeg"),
    "lab": lambda: saved(marked().convert("LAB"), "TIFF"),
    "no resolution": lambda: saved(marked(), "TIFF", dpi=(0, 0)),
}


@pytest.mark.parametrize("coding", CODINGS)
def test_each_coding_gives_one_page_of_dark_on_white(coding):
    data = CODINGS[coding]()
    assert is_as_marked(data)
    assert len(sizes(data)) == 1


def test_a_tiff_gives_its_pages_at_their_paper_size_and_no_thumbnails():
    fax = marked((1728, 1146)).convert("1"), {"dpi": (204, 98), "compression": "group3"}
    thumbnail = marked(), {"tiffinfo": {254: 1}}
    sideways = marked((600, 900)).convert("L"), {"dpi": (150, 150), "tiffinfo": {274: 6}}
    assert sizes(tiff(thumbnail, fax, thumbnail, sideways)) == [(610, 842), (432, 288)]


def test_a_cameras_or_a_screens_resolution_is_not_believed():
    blank = Image.new("L", (600, 800), 255)
    assert sizes(saved(blank, "JPEG", dpi=(72, 72))) == [(631, 842)]
    assert sizes(saved(blank, "JPEG", dpi=(300, 300), exif=camera_exif(1))) == [(631, 842)]
    assert sizes(saved(blank, "JPEG", dpi=(200, 200))) == [(216, 288)]


def test_no_exif_or_comment_reaches_the_pdf():
    data = saved(marked(), "JPEG", exif=camera_exif(1), comment=PLACE, xmp=PLACE.encode())
    assert data.count(PLACE.encode()) == 3
    assert PLACE.encode() not in as_pdf(data)
    assert read_file(data, Kind.JPEG).metadata == ()


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "HEIC"])
def test_a_file_that_is_cut_short_is_damaged(format):
    heic = Path(__file__).parent / "files/sideways.heic"
    data = heic.read_bytes() if format == "HEIC" else saved(Image.effect_noise((150, 150), 50), format)
    assert read_file(data[: len(data) * 9 // 10], Kind.JPEG).problem is Problem.DAMAGED_IMAGE


@pytest.mark.parametrize("compression", ["raw", "group4"])
def test_a_tiff_that_is_cut_short_never_just_loses_pages(compression):
    data = tiff(*[(marked().convert("1"), {"compression": compression})] * 3)
    for length in range(8, len(data), len(data) // 40):
        reading = read_file(data[:length], Kind.TIFF)
        assert reading.problem is Problem.DAMAGED_IMAGE or reading.page_count == 3, length


@pytest.mark.parametrize("size", [(9_000, 9_000), (30_001, 10), (2**31 - 1, 2**31 - 1)])
def test_a_pixel_bomb_is_refused_before_it_is_decoded(size):
    data = saved(marked(), "PNG")
    header = b"IHDR" + struct.pack("!II", *size) + data[24:29]
    bomb = data[:12] + header + struct.pack("!I", zlib.crc32(header)) + data[33:]
    assert read_file(bomb, Kind.PNG).problem is Problem.IMAGE_TOO_LARGE


def test_a_tiff_may_have_500_pages():
    dot = Image.new("1", (8, 8))
    data = saved(dot, "TIFF", save_all=True, append_images=[dot] * 500)
    assert read_file(data, Kind.TIFF).problem is Problem.IMAGE_TOO_LARGE


@pytest.mark.long
@pytest.mark.parametrize(
    ("format", "mode", "size"),
    [("JPEG", "RGB", (12_240, 16_320)), ("JPEG", "CMYK", (6_120, 8_160)), ("PNG", "RGBA", (7_700, 10_300))],
)
def test_the_largest_pictures_fit_the_readers_memory(format, mode, size):
    assert is_as_marked(saved(marked().convert(mode).resize(size, Image.Resampling.NEAREST), format))


def likeness(one, other):
    pair = [image.convert("L").resize((60, 85)).filter(ImageFilter.BoxBlur(1)) for image in (one, other)]
    return np.corrcoef([np.asarray(image).ravel() for image in pair])[0, 1]


@pytest.mark.parametrize(
    ("path", "scene"),
    [
        (POLICY, {"table": DARK}),  # Its letterhead is a dark band that runs to the sheet's edge.
        (LIFE, {"table": PALE, "fill": 0.6, "turn": 12, "tilt": 0.2}),
    ],
)
def test_a_photograph_gives_the_sheet_alone_square_and_evenly_lit(path, scene):
    pdf = make_sample(path).data
    sheet = page_picture(as_pdf(phone_photo(pdf, width=900, **scene)), 595)
    assert abs(sheet.height - 842) <= 2
    assert likeness(sheet, page_picture(pdf, 595)) > 0.9


def test_a_sheet_that_overflows_the_picture_is_not_cut_at_a_shaded_row():
    photo = phone_photo(make_sample(POLICY, 4).data, 4, width=900, fill=1.02, turn=2)
    assert sizes(photo)[0][1] >= 830


def test_a_flat_page_with_bands_loses_nothing():
    page = page_picture(make_sample(POLICY).data, 700)
    ImageDraw.Draw(page).rectangle((0, 940, 700, 990), fill="navy")
    assert likeness(page_picture(as_pdf(saved(page, "PNG")), 700), page) > 0.97


def test_a_picture_of_something_else_is_left_as_it_is():
    car = Image.linear_gradient("L").resize((800, 600)).point(lambda shade: 30 + shade // 3).convert("RGB")
    ImageDraw.Draw(car).rectangle((150, 150, 650, 450), fill="silver")
    shown = page_picture(as_pdf(saved(car, "JPEG")), 800).resize(car.size)
    assert abs(np.asarray(shown, int) - np.asarray(car)).mean() < 3


def test_a_word_whose_letters_run_together_is_not_reversed_like_a_band():
    word = np.full((100, 400), 255, np.uint8)
    rows, columns = np.ogrid[:24, :100]
    word[40:64, 100:200] = 255 * ((columns + rows // 4) % 14 < 4)  # Heavy, slanted strokes...
    word[50, 100:200] = 0  # ...that touch.
    assert (np.asarray(retouched(Image.fromarray(word), 200)) == word).mean() > 0.995


def test_the_digits_of_a_blurred_page_are_never_sure():
    program("tesseract")
    page = page_picture(text_pdf(["Premio total da apolice 20000"] * 3)).crop((0, 0, 1654, 400))

    def sure(blur):
        scan = saved(page.filter(ImageFilter.GaussianBlur(blur)), "PDF", resolution=200, quality=95)
        words = from_json(json.loads(recognise_words(scan, 1))).words
        return {word.text for word in words if word.confidence == 1} & {"total", "20000"}

    assert (sure(0.6), sure(2)) == ({"total", "20000"}, {"total"})
