"""What suggestions are made from, and keeping them in step with decisions."""
