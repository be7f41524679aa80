"""Input checks, errors and scikit-learn's protocol: all that a learner may skip."""
