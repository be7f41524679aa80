"""From a likelihood to its optimum. Start with pipeline.py."""
