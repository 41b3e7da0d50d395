"""Each role's day: navigation, counts, the home page and the inbox."""
