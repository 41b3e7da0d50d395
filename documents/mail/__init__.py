"""E-mail messages, whose attachments become documents."""

UNNAMED = "(message).eml"
"""The file name for a message that has none. It is replaced by the subject when the message is opened."""
