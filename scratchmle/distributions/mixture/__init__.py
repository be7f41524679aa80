"""What gaussian_mixture.py builds on its E and M steps. Read them in this order:

parameters.py   a mixture's weights, means and covariances, and θ
passes.py       the per-row work, in NumPy and in its compiled twin
likelihood.py   ℓ, the score and the Hessian
collapse.py     what is no estimate, however high its ℓ
climbs.py       from one start to its peak: EM, and then Newton-Raphson
starts.py       where to climb from
search.py       the best peak of many climbs
fit.py          the route that a model's options ask for, and the components' order

points.py holds the data and its subsample, queries.py the answers at new points, and
messages.py the errors.
"""
