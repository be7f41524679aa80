# cython: language_level=3, wraparound=False, cdivision=True, initializedcheck=False
# cython: auto_pickle=False
"""The compiled kernels. The files below are joined, in reading order, into one module.

One module lets the C compiler inline across them, and is built once for each
instruction set.
"""

include "machine.pxi"  # vector registers, and what this CPU can run
include "vector_math.pxi"  # exp and log that vectorise
include "blocks.pxi"  # X, a block of rows at a time
include "special.pxi"  # the normal tail, and sums of logs
include "row_terms.pxi"  # each model's ℓ, ℓ′ and ℓ″
include "products.pxi"  # Zβ, Zᵀv and Zᵀ diag(v) Z on one block
include "blocked_pass.pxi"  # the fused pass: likelihood, score and Hessian
include "stumps.pxi"  # AdaBoost's search for the best stump
include "votes.pxi"  # AdaBoost's stumps, voting on new rows
include "gaussians.pxi"  # Bayes' rule for Gaussian classes
include "mixtures.pxi"  # a Gaussian mixture's E step, and the sums that follow it
include "words.pxi"  # naive Bayes on counts
