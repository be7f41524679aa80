"""Tables for people to read. They hold no statistics of their own."""
