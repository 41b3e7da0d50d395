"""Finding documents by their text, and acting on a selection of them."""
