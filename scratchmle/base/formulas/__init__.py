"""From a formula and a data frame to X and y.

formula.py       the class that models use
parsing.py       the formula's text, as terms that are products of factors
frames.py        the columns and the rows to use, from any kind of frame
column_types.py  each column's type, to which new frames are held
expressions.py   a factor's Python code, and the columns that it names
evaluation.py    running that code, with the means and knots of the fit
values.py        what it gives: numbers or categories
factors.py       one factor, with its levels
design.py        the matrix X
empty_cells.py   the columns of X that an empty cell leaves nothing to estimate from
variables.py     the frame's columns as marginal effects see them
what_if.py       the rows with some of those columns changed
"""

from .formula import Formula, LastTerm, NewRows, Rows, is_frame
from .what_if import WhatIf

__all__ = ["Formula", "LastTerm", "NewRows", "Rows", "WhatIf", "is_frame"]
