"""IMAP mailboxes from which messages are taken."""
