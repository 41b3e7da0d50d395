"""The record of who read which document. docs/administrator/reads.md says what counts as a read."""
