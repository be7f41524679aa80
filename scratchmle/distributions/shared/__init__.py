"""What the distributions have in common: options, checks and bookkeeping."""
