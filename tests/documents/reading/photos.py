"""Pictures of generated pages, as a phone takes them."""

import io
from random import Random

import numpy as np
from PIL import ExifTags, Image, ImageDraw, ImageFilter

from documents.reading import render_page

WOOD, DARK, PALE = (150, 105, 65), (45, 45, 50), (205, 203, 198)
PLACE = "Rua das Acacias"


def page_picture(pdf, width=1654, page=1):
    return Image.open(io.BytesIO(render_page(pdf, page, width)))


def saved(image, format, **options):
    image.save(output := io.BytesIO(), format, **options)
    return output.getvalue()


def phone_photo(pdf, seed=0, *, width=2250, table=WOOD, fill=0.82, turn=3, tilt=0.08, shadow=0.25, blur=0.8):
    """A JPEG of a PDF's first page on a table: askew, foreshortened, unevenly lit, and stored sideways.

    The sheet takes `fill` of the picture's height, and is turned by up to `turn` degrees.
    """
    rng, height = Random(seed), width * 4 // 3
    page = page_picture(pdf, round(fill * height / 1.414)).convert("RGBA")
    angle, pitch = np.radians(turn * rng.choice((-1, 1)) * rng.uniform(0.4, 1)), tilt * rng.uniform(0.3, 2)
    cos, sin, focal = np.cos(angle), np.sin(angle), 0.62 * np.hypot(width, height)
    centred = [[1, 0, -page.width / 2], [0, 1, -page.height / 2], [0, 0, 1]]
    turned = [[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]
    tilted = [[1, 0, 0], [0, np.cos(pitch), 0], [0, -np.sin(pitch) / focal, 1]]
    placed = [[1, 0, width * rng.uniform(0.48, 0.52)], [0, 1, height * rng.uniform(0.48, 0.51)], [0, 0, 1]]
    back = np.linalg.inv(np.linalg.multi_dot([placed, tilted, turned, centred]))
    terms = (back / back[2, 2]).ravel()[:8].tolist()
    sheet = page.transform((width, height), Image.Transform.PERSPECTIVE, terms, Image.Resampling.BILINEAR)

    noise = np.random.default_rng(seed)
    grain = (noise.normal(1, 0.06, (12, 150, 1)) * table).clip(0, 255).astype(np.uint8)
    scene = Image.fromarray(grain).resize((width, height))
    scene.paste(sheet, mask=sheet)
    pixels = np.asarray(scene.filter(ImageFilter.GaussianBlur(blur)), np.float32) * 0.9 + 20
    pixels *= _light(rng, shadow, width, height)[..., None] * np.float32((1, 0.96, 0.88))
    pixels += 3 * noise.standard_normal((height, width, 1), np.float32)
    photo = Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).transpose(Image.Transpose.ROTATE_90)
    return saved(photo, "JPEG", quality=85, dpi=(72, 72), exif=camera_exif(6))


def camera_exif(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Model] = orientation, "Telefone Fictício"
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.ExposureTime: 0.02}
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSAreaInformation: PLACE.encode()}
    return exif


def _light(rng, shadow, width, height):
    """A lamp to one side, and the shadow of the hand that holds the phone."""
    ys, xs = np.mgrid[0:1:80j, 0:1:60j]
    lamp = 0.95 - 0.25 * np.hypot(xs - rng.random(), ys - rng.random() / 2) ** 2
    hand, x, y = Image.new("L", (60, 80)), rng.uniform(10, 50), rng.uniform(35, 60)
    ImageDraw.Draw(hand).ellipse((x - 18, y, x + 18, y + 70), fill=255)
    light = lamp * (1 - shadow * np.asarray(hand.filter(ImageFilter.GaussianBlur(1.5))) / 255)
    return np.asarray(Image.fromarray(light.astype(np.float32)).resize((width, height)))
