"""The bin, and erasing documents without a trace."""
