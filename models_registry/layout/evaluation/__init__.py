"""The template protocol: matchers and their peers, measured on the same splits of labelled summaries."""
