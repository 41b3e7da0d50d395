"""Opening and settling conflicts: corrections that contradict an example of another class."""
