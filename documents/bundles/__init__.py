"""PDFs that hold several documents: detecting them, splitting them and undoing a split."""
