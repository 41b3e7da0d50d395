"""The tree of templates: listing, renaming, moving, merging, dividing and archiving them."""
