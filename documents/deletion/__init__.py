"""The bin's pages, and erasing documents without a trace."""
