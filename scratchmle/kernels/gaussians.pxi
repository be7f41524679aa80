# Bayes' rule for Gaussian classes: the twin of models/gaussian_classifier.py's
# `Gaussians`.
#
# NumPy writes x − μ and W(x − μ) to memory for every class. Here a few vectors' worth
# of rows stay in registers from x all the way to d², and only the answer is stored.

from libc.math cimport fabs

cdef enum:
    GROUP = 4  # vectors of rows at once: two rows of W then make 8 independent sums


cdef inline void full_distances(
    const lanes* X, const double* mean, const double* crumb, const double* W,
    Py_ssize_t p, lanes* r, lanes* out,
) noexcept nogil:
    """d² = ‖W(x − μ)‖² for one group of rows, where W is lower triangular."""
    cdef lanes[GROUP] total, upper, lower
    cdef lanes v
    cdef Py_ssize_t i, j, g
    for j in range(p):
        for g in range(GROUP):
            r[j * GROUP + g] = (X[j * VECTORS + g] - mean[j]) - crumb[j]
    for g in range(GROUP):  # an odd p leaves W's first row without a partner
        v = W[0] * r[g] if p % 2 else zeros
        total[g] = v * v
    for i in range(p % 2, p, 2):
        for g in range(GROUP):
            upper[g] = zeros
            lower[g] = zeros
        for j in range(i + 2):
            for g in range(GROUP):
                v = load_once(r + j * GROUP + g)
                upper[g] += W[i * p + j] * v
                lower[g] += W[(i + 1) * p + j] * v
        for g in range(GROUP):
            total[g] += upper[g] * upper[g] + lower[g] * lower[g]
    for g in range(GROUP):
        out[g] = total[g]


cdef inline void diagonal_distances(
    const lanes* X, const double* mean, const double* crumb, const double* w,
    Py_ssize_t p, lanes* out,
) noexcept nogil:
    """d² = Σ (wⱼ(xⱼ − μⱼ))² for one group of rows."""
    cdef lanes[GROUP] total
    cdef lanes z
    cdef Py_ssize_t j, g
    for g in range(GROUP):
        total[g] = zeros
    for j in range(p):
        for g in range(GROUP):
            z = ((X[j * VECTORS + g] - mean[j]) - crumb[j]) * w[j]
            total[g] += z * z
    for g in range(GROUP):
        out[g] = total[g]


cdef void find_best(In scores, Py_ssize_t K, Out best, Out winner) noexcept nogil:
    """Each row's highest score, and the first class that has it (−1 if not finite)."""
    cdef Py_ssize_t i, k
    cdef double score, label
    for i in range(BLOCK):
        best[i], winner[i] = -INFINITY, -1
    for k in range(K):
        label = k
        for i in range(BLOCK):
            score = scores[k * BLOCK + i]
            winner[i] = label if score > best[i] else winner[i]
            best[i] = score if score > best[i] else best[i]
    for i in range(BLOCK):
        winner[i] = winner[i] if fabs(best[i]) < INFINITY else -1


cdef void to_posteriors(Out scores, Py_ssize_t K, In best, Out total) noexcept nogil:
    """P(k | x) = exp(sₖ − best) / Σⱼ exp(sⱼ − best), in place. `total` gets 1/Σⱼ."""
    cdef Py_ssize_t i, k
    memset(total, 0, BLOCK * sizeof(double))
    for k in range(K):
        for i in range(BLOCK):
            scores[k * BLOCK + i] = vector_exp(scores[k * BLOCK + i] - best[i])
            total[i] += scores[k * BLOCK + i]
    for i in range(BLOCK):
        total[i] = 1 / total[i]
    for k in range(K):
        for i in range(BLOCK):
            scores[k * BLOCK + i] *= total[i]


cdef enum Wanted:
    DISTANCES, SCORES, POSTERIORS, POSTERIORS_AND_TOTAL, WINNERS, WINNERS_AND_DISTANCE


cdef class BayesRule:
    """Takes the fields of a `Gaussians`, and has its methods."""

    cdef const double[:, ::1] means, crumbs, whiteners, slopes
    cdef const double[::1] constants, origin, no_shift, ones
    cdef Py_ssize_t K, p
    cdef bint is_diagonal, is_linear

    def __cinit__(self, means, crumbs, whiteners, constants, origin, slopes):
        K, p = means.shape
        self.K, self.p = K, p
        self.is_diagonal, self.is_linear = whiteners.ndim == 2, slopes is not None

        # The loops trust these sizes.
        if K < 1 or p < 1 or crumbs.shape != (K, p) or constants.shape != (K,):
            raise ValueError("each class needs a mean, a crumb and a constant")
        if whiteners.shape not in [(K, p), (1, p), (K, p, p), (1, p, p)]:
            raise ValueError("the classes need a whitener each, or one for all")
        if self.is_linear and (slopes.shape != (K, p) or origin.shape != (p,)):
            raise ValueError("linear scores need an origin, and slopes for each class")

        ready = np.ascontiguousarray
        self.means, self.crumbs = ready(means), ready(crumbs)
        self.whiteners = ready(whiteners).reshape(len(whiteners), -1)
        self.constants = ready(constants)
        self.no_shift, self.ones = np.zeros(p), np.ones(p)
        if self.is_linear:
            self.origin, self.slopes = ready(origin), ready(slopes)

    def distances(self, X):
        return self.run(X, DISTANCES, self.K)[0].T

    def scores(self, X):
        return self.run(X, SCORES, self.K)[0].T

    def posteriors(self, X):
        return self.run(X, POSTERIORS, self.K)[0].T

    def with_total(self, X):
        """log Σₖ exp(sₖ), which is a mixture's ℓ; and the posteriors."""
        numbers = self.run(X, POSTERIORS_AND_TOTAL, self.K + 1)[0]
        return numbers[self.K], numbers[: self.K].T

    def winners(self, X, bint with_distance):
        if with_distance:
            distance, best = self.run(X, WINNERS_AND_DISTANCE, 1)
            return best, distance[0]
        return self.run(X, WINNERS, 0)[1], None

    cdef tuple run(self, X, Wanted wanted, Py_ssize_t depth):
        """`depth` numbers for each row of X and, if they are wanted, the winners."""
        cdef Table table = Table(X)
        cdef Py_ssize_t n = table.n_rows, K = self.K, p = self.p
        if table.n_columns != p:
            raise ValueError(f"X needs {p} columns")
        numbers = np.empty((depth, n))
        classes = np.empty(n if wanted >= WINNERS else 0, np.intp)
        cdef double[:, ::1] out = numbers
        cdef Py_ssize_t[::1] out_classes = classes

        cdef Workspace space = Workspace((p + 2 * K + 2) * BLOCK + p * GROUP * LANES)
        cdef double* Z = space.start
        cdef double* squares = Z + p * BLOCK
        cdef double* scores = squares + K * BLOCK
        cdef double* best = scores + K * BLOCK
        cdef double* winner = best + BLOCK
        cdef lanes* scratch = <lanes*> (winner + BLOCK)
        cdef double* answers = squares if wanted == DISTANCES else scores
        cdef bint needs_squares = (
            wanted == DISTANCES or wanted == WINNERS_AND_DISTANCE or not self.is_linear
        )
        cdef Py_ssize_t i, k, size, first = 0
        with nogil:
            while first < n:
                size = min(BLOCK, n - first)
                if needs_squares:
                    table.read_rows(first, size, &self.no_shift[0], &self.ones[0], Z)
                    self.fill_squares(<lanes*> Z, scratch, <lanes*> squares)
                if self.is_linear:
                    table.read_rows(first, size, &self.origin[0], &self.ones[0], Z)
                self.fill_scores(Z, squares, scores)
                find_best(scores, K, best, winner)
                if wanted == POSTERIORS or wanted == POSTERIORS_AND_TOTAL:
                    to_posteriors(scores, K, best, winner)
                if wanted == POSTERIORS_AND_TOTAL:  # `best` is the row after the scores
                    for i in range(BLOCK):
                        best[i] -= vector_log(winner[i])

                if wanted >= WINNERS:
                    for i in range(size):
                        out_classes[first + i] = <int> winner[i]
                if wanted == WINNERS_AND_DISTANCE:
                    for i in range(size):
                        out[0, first + i] = squares[max(<int> winner[i], 0) * BLOCK + i]
                else:
                    for k in range(depth):
                        memcpy(
                            &out[k, first], answers + k * BLOCK, size * sizeof(double)
                        )
                first += BLOCK
        return numbers, classes

    cdef void fill_squares(self, const lanes* Z, lanes* r, lanes* out) noexcept nogil:
        cdef const double* W
        cdef const double* mean
        cdef const double* crumb
        cdef Py_ssize_t k, group, at
        for k in range(self.K):
            W = &self.whiteners[k if self.whiteners.shape[0] > 1 else 0, 0]
            mean, crumb = &self.means[k, 0], &self.crumbs[k, 0]
            for group in range(VECTORS // GROUP):
                at = group * GROUP
                if self.is_diagonal:
                    diagonal_distances(Z + at, mean, crumb, W, self.p, out + at)
                else:
                    full_distances(Z + at, mean, crumb, W, self.p, r, out + at)
            out += VECTORS

    cdef void fill_scores(self, In Z, In squares, Out scores) noexcept nogil:
        cdef Py_ssize_t i, k
        cdef double constant
        for k in range(self.K):
            constant = self.constants[k]
            if self.is_linear:
                for i in range(BLOCK):
                    scores[k * BLOCK + i] = constant
                add_predictor(
                    <lanes*> Z, &self.slopes[k, 0], self.p,
                    <lanes*> (scores + k * BLOCK),
                )
            else:
                for i in range(BLOCK):
                    scores[k * BLOCK + i] = constant - 0.5 * squares[k * BLOCK + i]
