"""One algorithm a file: the model, its maths, then the estimator."""
