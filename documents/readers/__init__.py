"""The record of who read which document. docs/administrator/audit.md says what counts as a read."""
