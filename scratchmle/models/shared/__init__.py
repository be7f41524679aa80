"""What the estimators have in common: options, checks and bookkeeping."""
