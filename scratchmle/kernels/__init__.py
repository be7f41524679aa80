"""Twins of the per-row work, in Cython and in plain Python, and the choice of one."""
