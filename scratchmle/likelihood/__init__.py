"""From one row's terms to a whole data set's log-likelihood and derivatives."""
