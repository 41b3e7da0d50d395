"""The retention schedule: its editions and rules, and importing, editing and exporting them."""
