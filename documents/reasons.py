"""The stable reason codes of a result, and what each means to a person."""

from django.utils.translation import gettext_lazy as _

SPOT_CHECK = "spot_check"
DISPUTED = "disputed_example"
AWAITING_OCR = "awaiting_ocr"

MESSAGES = {
    "queued": _("Waiting to be read."),
    "matched": _("It matches a known template."),
    "weak_match": _("It resembles a known template, but not closely enough."),
    "single_example": _("The template has only one example so far, and this differs from it."),
    "other_edition": _("It resembles a known template, but its form code, SUSEP process or bank is another."),
    "other_heading": _(
        "It resembles a known template, but its logo, its title or another of its first lines differs."
    ),
    "other_labels": _("It resembles a known template, but has other labels."),
    "other_pages": _("Its first page resembles a known template, but the pages after it do not."),
    "close_classes": _("More than one template fits it about equally well."),
    "conflicting_labels": _("Documents just like it were given different templates."),
    DISPUTED: _("A correction contradicts an example like it, and nobody has settled that yet."),
    "too_little_text": _("It has too little text to be sure."),
    SPOT_CHECK: _("It matches a known template, and was drawn for a spot check."),
    "no_match": _("It is like no known template."),
    "empty_base": _("No template has been taught yet."),
    "confirmed": _("A person confirmed the suggested template."),
    "corrected": _("A person chose the template."),
    "taught": _("It was given as an example of its template."),
    "retention_only": _("It is kept for retention only, so it needs no template."),
    "empty_file": _("The file is empty."),
    "not_a_pdf": _(
        "The file is of no kind that is read: PDF, JPEG, PNG, TIFF, HEIC, a signed PDF (.p7s or .p7m), "
        "an e-mail message, or a file named .docx, .odt, .html or .txt."
    ),
    "unsupported_image": _("WebP, GIF, BMP and AVIF images are not read. Save it as JPEG or PNG."),
    "damaged_image": _("The image is damaged or incomplete, or is coded in a way that cannot be read."),
    "image_too_large": _(
        "The image has more than 500 pages, 30,000 pixels a side or 80 megapixels (250 for a JPEG)."
    ),
    "damaged_envelope": _("The signature envelope is damaged or incomplete."),
    "detached_signature": _("It is only a signature, without the document. Upload the PDF that it signs."),
    "encrypted_envelope": _(
        "The envelope is encrypted. Open it with its recipient's certificate, and upload the PDF inside."
    ),
    "envelope_without_pdf": _(
        "The signature envelope holds something other than a PDF. Take that file out, and upload it."
    ),
    "damaged": _("The PDF is damaged or incomplete."),
    "password_needed": _("The PDF needs a password."),
    "xfa_form": _("It is a dynamic XFA form, which is not supported. Print it to PDF from Adobe Reader."),
    "portfolio": _("It is a PDF portfolio. Upload the files inside it one by one."),
    "no_text_layer": _("It has no text layer, so it needs text recognition (OCR)."),
    "unusable_text": _("The PDF has too little usable text: its fonts do not say which letters they draw."),
    AWAITING_OCR: _("It has no usable text, so it is waiting for text recognition (OCR)."),
    "ocr_unavailable": _(
        "It needs text recognition (OCR). Install Tesseract with Portuguese and English (on Debian or "
        "Ubuntu: apt install tesseract-ocr tesseract-ocr-por tesseract-ocr-eng), then try again."
    ),
    "ocr_failed": _("Text recognition (OCR) stopped with an error, or ran out of time or memory."),
    "ocr_no_words": _("Text recognition (OCR) found no words on its first pages."),
    "too_many_pages": _("The PDF has more than 5,000 pages."),
    "too_complex": _("Reading the file took more time or memory than is allowed."),
    "wrong_content": _("The file is damaged, locked with a password, or not what its name says."),
    "no_text": _("The file has no text."),
    "processing_failed": _("Processing failed several times. Try again, or choose the template yourself."),
}


def message_for(reason: str) -> str:
    return str(MESSAGES[reason])
