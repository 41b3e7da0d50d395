"""What Triagem has learned: templates, their examples and signatures, training texts and retention models.

It takes only redacted text, and knows documents and rules by opaque ids.
"""
