"""Sending scans to OCR, and reading again the files that an earlier release read differently."""
