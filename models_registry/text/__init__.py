"""Suggesting a label for a text: trained models, the vote of decided texts, and their blend. No Django."""
