"""Automatic derivatives: forward mode, to second order, over NumPy.

Read core.py, which is the chain rule, and rules.py, which is the table of derivatives.
forms.py turns rows into a score and a Hessian. The other files are plumbing.
"""
