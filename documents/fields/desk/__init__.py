"""The values screen, where people answer and approve a document's values.

Read in this order:
  screen, showing       the rows, and the rest of what the page shows
  approving             answering a value, and approving a document
  weighing              holding a lesson back until its effect on other documents has been seen
  sampling, oversight   spot checks, and the settings for them and for asking
  queue, views          which document comes next, and the pages
"""
