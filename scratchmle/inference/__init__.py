"""From a likelihood to an estimate, and from there to errors, tests and intervals."""
