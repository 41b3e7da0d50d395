"""Webhooks: their targets, the events sent to them, signing and delivery."""
