"""The record of who read which document. docs/reads.md says what counts as a read."""
