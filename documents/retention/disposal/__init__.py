"""Disposal by batch: draft, approval, public notice, execution and certificate."""
