"""Twins of the per-row work, in Cython and in plain Python, and the choice of one.

Read them in this order:

1. loops.py: one pass over the rows, in plain Python.
2. plain_loop.pyx: the same loop for logistic regression, with C types.
3. The tuned pass, a trick at a time: blocks.pxi, vector_math.pxi, row_terms.pxi and
   products.pxi. Then blocked_pass.pxi, which joins them.
4. passes.py and threads.py: that pass on several cores.

The classifiers' kernels use the same tricks: stumps.pxi and votes.pxi for AdaBoost
(after stump_loops.py), gaussians.pxi and words.pxi for Bayes' rule, and mixtures.pxi
for EM. compiled.pyx lists the .pxi files, and backend.py chooses what runs.
"""
