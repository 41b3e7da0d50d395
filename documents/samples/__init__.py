"""Generated Portuguese insurance PDFs of fictitious insurers, for the demo and for tests."""

from documents.samples.generate import TEMPLATES, Sample, make_sample, text_pdf
from documents.samples.template import Template

__all__ = ["TEMPLATES", "Sample", "Template", "make_sample", "text_pdf"]
