"""Training, testing, comparing and serving retention models."""
