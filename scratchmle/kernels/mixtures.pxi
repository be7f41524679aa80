# A Gaussian mixture's E step, and the sums that its M step and its Hessian are made of:
# the twin of `NumpyPasses` in distributions/mixture/passes.py.
#
# NumPy writes every row's responsibilities to memory, and reads X again for each
# component's mean and covariance. Here a block of rows stays in cache from x to the
# sums, and serves many mixtures while it is there.
#
# With z = W(x − μ), a row's statistics for one component are t = (1, z, zzᵀ), where zzᵀ
# is its lower triangle, row by row.

cdef extern from *:
    # A responsibility below e⁻²³⁰ = 10⁻¹⁰⁰ is taken as 0. A product of smaller ones
    # would be a subnormal number, which costs a CPU some hundred times as much.
    const double LEAST_LOG_SHARE "-230.0"
    const double LEAST_SHARE "1e-99"


cdef void whiten(
    In X, In mean, In W, Py_ssize_t d, Out residuals, Out z
) noexcept nogil:
    """z = W(x − μ), where W is lower triangular."""
    cdef Py_ssize_t i, j
    memset(z, 0, d * BLOCK * sizeof(double))
    for j in range(d):
        for i in range(BLOCK):
            residuals[j * BLOCK + i] = X[j * BLOCK + i] - mean[j]
        add_predictor(<lanes*> residuals, W + j * d, j + 1, <lanes*> (z + j * BLOCK))


cdef void log_joint(In z, double constant, Py_ssize_t d, Out joint) noexcept nogil:
    """log π + log N(x; μ, Σ) = constant − ½‖z‖²"""
    cdef Py_ssize_t i, j
    for i in range(BLOCK):
        joint[i] = constant
    for j in range(d):
        for i in range(BLOCK):
            joint[i] -= 0.5 * z[j * BLOCK + i] * z[j * BLOCK + i]


cdef void to_responsibilities(
    Out joint, Py_ssize_t K, Out loglik, Out spare
) noexcept nogil:
    """Bayes' rule in place, and each row's ℓ = log Σₖ exp(jointₖ)."""
    cdef Py_ssize_t i, k
    cdef double gap
    cdef double[BLOCK] new_best  # 0, once the best is taken out
    memset(new_best, 0, sizeof(new_best))
    find_best(joint, K, loglik, spare)
    for k in range(K):
        for i in range(BLOCK):
            gap = joint[k * BLOCK + i] - loglik[i]
            joint[k * BLOCK + i] = LEAST_LOG_SHARE if gap < LEAST_LOG_SHARE else gap
    to_posteriors(joint, K, new_best, spare)
    for i in range(K * BLOCK):
        joint[i] = 0 if joint[i] < LEAST_SHARE else joint[i]
    for i in range(BLOCK):
        loglik[i] -= vector_log(spare[i])


cdef void add_moments(
    const lanes* z, const lanes* share, const lanes* ones, Py_ssize_t d, lanes* scaled,
    double* moments,
) noexcept nogil:
    """moments += Σ share·t"""
    cdef Py_ssize_t j
    moments[0] += dot(share, ones)
    add_score(z, share, d, moments + 1)
    moments += 1 + d
    for j in range(d):
        multiply(z + j * VECTORS, share, scaled)
        add_score(z, scaled, j + 1, moments)
        moments += j + 1


cdef void fill_statistics(
    const lanes* z, const lanes* ones, Py_ssize_t d, lanes* t
) noexcept nogil:
    """t = (1, z, zzᵀ)"""
    cdef Py_ssize_t a, b
    memcpy(t, ones, BLOCK * sizeof(double))
    memcpy(t + VECTORS, z, d * BLOCK * sizeof(double))
    t += (1 + d) * VECTORS
    for a in range(d):
        for b in range(a + 1):
            multiply(z + a * VECTORS, z + b * VECTORS, t)
            t += VECTORS


cdef class MixturePass:
    """Sums over the rows of X, for several mixtures at once."""

    cdef Table table
    cdef const double[::1] weights, no_shift, ones
    cdef bint has_weights

    def __cinit__(self, X, weights):
        self.table, self.has_weights = Table(X), weights is not None
        if self.table.n_columns < 1:
            raise ValueError("X needs a column")
        if self.has_weights:
            if weights.shape != (self.table.n_rows,):
                raise ValueError("each row needs a weight")
            self.weights = np.ascontiguousarray(weights)
        self.no_shift = np.zeros(self.table.n_columns)
        self.ones = np.ones(max(self.table.n_columns, BLOCK))

    def sums(
        self,
        const double[:, ::1] constants,
        const double[:, :, ::1] means,
        const double[:, :, :, ::1] whiteners,
        bint with_products,
        Py_ssize_t start,
        Py_ssize_t stop,
    ):
        """Each mixture's ℓ, and its components' Σ w·r·t, over rows start to stop.

        `with_products` adds two arrays, for one mixture: each component's Σ w·r·ttᵀ,
        and Σ w·(rt)(rt)ᵀ with the components end to end. Only their lower triangles
        are filled, and each t is padded with zeros to a whole number of tiles.
        """
        cdef Py_ssize_t S = means.shape[0], K = means.shape[1], d = self.table.n_columns
        self.table.check_rows(start, stop)
        shapes = [np.shape(constants), np.shape(means), np.shape(whiteners)]
        if K < 1 or shapes != [(S, K), (S, K, d), (S, K, d, d)]:
            raise ValueError("each component needs a constant, a mean and a whitener")
        if with_products and S != 1:
            raise ValueError("the products are for one mixture at a time")

        cdef Py_ssize_t q = (d + 1) * (d + 2) // 2
        cdef Py_ssize_t Q = (q + TILE - 1) // TILE * TILE if with_products else 0
        answer = (
            np.zeros(S), np.zeros((S, K, q)), np.zeros((K, Q, Q)),
            np.zeros((K * Q, K * Q)),
        )
        cdef double[::1] loglik = answer[0]
        cdef double[:, :, ::1] moments = answer[1], within = answer[2]
        cdef double[:, ::1] between = answer[3]

        cdef Workspace space = Workspace(
            (2 * d + K * d + K + 4 + TILE + Q + K * Q) * BLOCK
        )
        cdef double* X = space.start
        cdef double* residuals = X + d * BLOCK
        cdef double* z = residuals + d * BLOCK
        cdef double* r = z + K * d * BLOCK
        cdef double* w = r + K * BLOCK
        cdef double* ones = w + BLOCK
        cdef double* row_loglik = ones + BLOCK
        cdef double* share = row_loglik + BLOCK
        cdef lanes* scaled = <lanes*> (share + BLOCK)
        cdef lanes* t = scaled + TILE * VECTORS
        cdef lanes* rt = t + Q * VECTORS
        cdef lanes* own_z
        cdef lanes* own_r
        cdef Py_ssize_t i, j, k, s, size
        with nogil:
            memcpy(ones, &self.ones[0], BLOCK * sizeof(double))
            while start < stop:
                size = min(BLOCK, stop - start)
                self.table.read_rows(start, size, &self.no_shift[0], &self.ones[0], X)
                memset(w, 0, BLOCK * sizeof(double))  # rows past the end weigh nothing
                for i in range(size):
                    w[i] = self.weights[start + i] if self.has_weights else 1

                for s in range(S):
                    for k in range(K):
                        whiten(
                            X, &means[s, k, 0], &whiteners[s, k, 0, 0], d, residuals,
                            z + k * d * BLOCK,
                        )
                        log_joint(z + k * d * BLOCK, constants[s, k], d, r + k * BLOCK)
                    to_responsibilities(r, K, row_loglik, share)
                    loglik[s] += dot(<lanes*> w, <lanes*> row_loglik)

                    for k in range(K):
                        own_z = <lanes*> (z + k * d * BLOCK)
                        own_r = <lanes*> (r + k * BLOCK)
                        multiply(<lanes*> w, own_r, <lanes*> share)
                        add_moments(
                            own_z, <lanes*> share, <lanes*> ones, d, scaled,
                            &moments[s, k, 0],
                        )
                        if with_products:
                            fill_statistics(own_z, <lanes*> ones, d, t)
                            add_hessian(
                                t, <lanes*> share, Q, Q, scaled, &within[k, 0, 0], Q
                            )
                            for j in range(q):
                                multiply(
                                    t + j * VECTORS, own_r, rt + (k * Q + j) * VECTORS
                                )
                if with_products:
                    add_hessian(
                        rt, <lanes*> w, K * Q, K * Q, scaled, &between[0, 0], K * Q
                    )
                start += BLOCK
        return answer
