"""How much of a file is read, and what reading it may cost."""

MAX_PAGES = 5_000
HEAD_BYTES = 4_096
"""How far into a file its `%PDF-` header may stand."""

IN_PLACE_FROM_BYTES = 2**16
"""A larger PDF on a local disk is read where it lies, and not sent down the pipe."""

ENOUGH_CHARACTERS = 8_000
MAX_TEXT_PAGES = 3
MAX_PAGES_SEARCHED = 10
MAX_PAGE_CHARACTERS = 20_000
MAX_METADATA_CHARACTERS = 500
MAX_PICTURES = 30
MAX_PAGE_OBJECTS = 20_000
MAX_PAGE_ANNOTATIONS = 2_000

MAX_TEXT_CHARACTERS = 20_000
"""How much is read of a file without pages, or of a table's cell."""
MAX_XML_BYTES = 64 * 2**20
MAX_EMBEDDING_DEPTH = 3
MAX_MARGIN_CHARACTERS = 4_000
MAX_PROPERTY_CHARACTERS = 200_000

MAX_IMAGE_PAGES = 500
MAX_IMAGE_PIXELS = 80_000_000
MAX_JPEG_PIXELS = 250_000_000
"""A JPEG may have more, since it is decoded at a fraction of its size."""
MAX_IMAGE_SIDE = 30_000
KEPT_IMAGE_PIXELS = 16_000_000
IMAGE_SECONDS = 180
IMAGE_HEADROOM_BYTES = 2**30
MAX_ENVELOPES = 10

MAX_PREVIEW_PIXELS = 8_000_000
MAX_PREVIEW_SIDE = 8_000

OCR_DPI = 200
OCR_ENOUGH_WORDS = 40
"""A page with fewer is a cover or a blank, so the next one is recognised too."""
MAX_OCR_PAGES = 3
MAX_OCR_PIXELS = 8_000_000
OCR_SECONDS = 180

TIME_LIMIT_SECONDS = 30
MEMORY_HEADROOM_BYTES = 512 * 2**20
MAX_CHILDREN = 4
REQUESTS_PER_CHILD = 2_000
