"""E-mail messages, whose attachments become documents."""
