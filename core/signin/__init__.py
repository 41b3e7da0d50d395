"""Signing in: single sign-on, the second factor and password resets."""
