# The fused pass: the twin of likelihood/chain_rule.py.
#
# NumPy makes one trip through main memory for each operation. Here each block of X is
# read once, and η, ℓ, the score and the Hessian are all finished while it is in cache.

from libc.string cimport memcpy, memset

import numpy as np

cdef enum:
    EXTRAS = 4  # the most vectors that a kernel takes beside y

# One block's columns, each BLOCK doubles long.
ctypedef struct Block:
    double* Z  # a column of ones, then X centred and scaled, then padding
    double* y
    double* extra  # EXTRAS columns
    double* weights
    double* eta
    double* loglik  # the three terms lie side by side, to be weighted in one loop
    double* slope
    double* curvature
    double* scaled  # scratch space for add_hessian


cdef inline void copy_rows(
    const double[::1] vector, Py_ssize_t first, Py_ssize_t n, double* out
) noexcept nogil:
    if vector is not None:
        memcpy(out, &vector[first], n * sizeof(double))


cdef class BlockedPass:
    """Sums of one model's row terms over a data set (a `kernels.rows.Rows`).

    Predictor a uses the first widths[a] columns of Z: all, or only the ones.
    """

    cdef RowTerms row_terms
    cdef Table X
    cdef const double[::1] centre, factor, y, offset, weights
    cdef list extras  # it keeps alive the vectors that `extra` points into
    cdef const double* extra[EXTRAS]
    cdef Py_ssize_t[::1] widths
    cdef Py_ssize_t K, width, padded, n_params, n_extras

    def __cinit__(self, str model, rows, widths):
        self.K = len(widths)
        self.row_terms = row_terms_named(model, self.K)
        self.X = Table(rows.X)
        self.centre, self.factor = rows.centre, 1 / rows.scale
        self.y, self.offset, self.weights = rows.y, rows.offset, rows.weights
        self.widths, self.n_params = np.array(widths, dtype=np.intp), sum(widths)
        self.width = 1 + self.X.n_columns
        self.padded = (self.width + TILE - 1) // TILE * TILE

        # The loops below trust these sizes.
        for vector in (rows.y, *rows.extra, rows.offset, rows.weights):
            if vector is not None and len(vector) != self.X.n_rows:
                raise ValueError("each vector needs one value for each row of X")
        if not len(rows.centre) == len(rows.scale) == self.X.n_columns:
            raise ValueError("each column of X needs a centre and a scale")
        if min(widths) < 1 or max(widths) > self.width:
            raise ValueError(f"a predictor has from 1 to {self.width} columns")
        if len(rows.extra) > EXTRAS:
            raise ValueError(f"a kernel takes at most {EXTRAS} vectors beside y")

        cdef const double[::1] view
        self.extras, self.n_extras = [], len(rows.extra)
        for j, view in enumerate(rows.extra):
            self.extras.append(view)
            self.extra[j] = &view[0] if len(view) else NULL

    def sums(
        self, const double[::1] beta, int order, Py_ssize_t start, Py_ssize_t stop
    ):
        """(ℓ, score, Hessian) of rows start:stop; None for derivatives past `order`."""
        cdef Py_ssize_t size = self.block_size(beta, start, stop)
        cdef Py_ssize_t n_sums = (self.K * self.padded) ** 2 if order >= 2 else 0
        cdef Workspace space = Workspace(size + n_sums)
        cdef Block block = self.lay_out(space.start)
        cdef double* tiles = space.start + size
        score = np.zeros(self.n_params)
        cdef double[::1] score_view = score

        cdef double value = 0
        cdef Py_ssize_t first = start
        with nogil:  # no Python object is touched, so other threads may run too
            while first < stop:
                self.fill(block, &beta[0], first, min(BLOCK, stop - first), order)
                value += dot(<lanes*> block.Z, <lanes*> block.loglik)  # Σℓ = 1ᵀℓ
                if order >= 1:
                    self.add_scores(block, &score_view[0])
                if order >= 2:
                    self.add_hessians(block, tiles)
                first += BLOCK
        hessian = self.assemble(tiles) if order >= 2 else None
        return value, score if order >= 1 else None, hessian

    def predictors(self, const double[::1] beta, Py_ssize_t start, Py_ssize_t stop):
        """η of rows start:stop, with a row for each predictor."""
        cdef Workspace space = Workspace(self.block_size(beta, start, stop))
        cdef Block block = self.lay_out(space.start)
        etas = np.empty((self.K, stop - start))
        cdef double[:, ::1] out = etas
        cdef double* eta
        cdef Py_ssize_t a, n, first = start
        with nogil:
            while first < stop:
                n = min(BLOCK, stop - first)
                self.predict(block, &beta[0], first, n)
                for a in range(self.K):
                    eta = block.eta + a * BLOCK
                    memcpy(&out[a, first - start], eta, n * sizeof(double))
                first += BLOCK
        return etas

    cdef Py_ssize_t block_size(
        self, const double[::1] beta, Py_ssize_t start, Py_ssize_t stop
    ) except -1:
        """The doubles that a Block takes, if the loops can trust these arguments."""
        self.X.check_rows(start, stop)
        if beta is None or beta.shape[0] != self.n_params:
            raise ValueError(f"expected {self.n_params} coefficients")
        cdef Py_ssize_t K = self.K
        return (self.padded + 3 + EXTRAS + 2 * K + K * K + TILE) * BLOCK

    cdef Block lay_out(self, double* memory) noexcept:
        cdef Block block
        cdef Py_ssize_t i
        block.Z = memory
        block.y = block.Z + self.padded * BLOCK
        block.extra = block.y + BLOCK
        block.weights = block.extra + EXTRAS * BLOCK
        block.eta = block.weights + BLOCK
        block.loglik = block.eta + self.K * BLOCK
        block.slope = block.loglik + BLOCK
        block.curvature = block.slope + self.K * BLOCK
        block.scaled = block.curvature + self.K * self.K * BLOCK
        for i in range(BLOCK):
            block.Z[i] = 1
        return block

    cdef void predict(
        self, Block block, const double* beta, Py_ssize_t first, Py_ssize_t n
    ) noexcept nogil:
        """Read n rows of X, and work out their η."""
        cdef Py_ssize_t a, K = self.K
        if self.width > 1:
            self.X.read_rows(
                first, n, &self.centre[0], &self.factor[0], block.Z + BLOCK
            )
        memset(block.eta, 0, K * BLOCK * sizeof(double))
        copy_rows(self.offset, first, n, block.eta)
        for a in range(K):
            add_predictor(
                <lanes*> block.Z, beta, self.widths[a], <lanes*> (block.eta + a * BLOCK)
            )
            beta += self.widths[a]

    cdef void fill(
        self, Block block, const double* beta, Py_ssize_t first, Py_ssize_t n, int order
    ) noexcept nogil:
        """Read n rows, and work out their weighted ℓ, ℓ′ and ℓ″."""
        cdef Py_ssize_t a, K = self.K
        cdef double* term
        self.predict(block, beta, first, n)
        copy_rows(self.y, first, n, block.y)
        for a in range(self.n_extras):
            memcpy(block.extra + a * BLOCK, self.extra[a] + first, n * sizeof(double))
        copy_rows(self.weights, first, n, block.weights)

        self.row_terms(
            K, block.eta, block.y, block.extra,
            block.loglik, block.slope, block.curvature,
        )

        for a in range(1 + K + K * K if order >= 2 else 1 + K):
            term = block.loglik + a * BLOCK
            if self.weights is not None:
                multiply(<lanes*> term, <lanes*> block.weights, <lanes*> term)
            # Every loop runs over a whole block. Rows past the end must add nothing.
            if n < BLOCK:
                memset(term + n, 0, (BLOCK - n) * sizeof(double))

    cdef void add_scores(self, Block block, double* score) noexcept nogil:
        cdef Py_ssize_t a
        for a in range(self.K):
            add_score(
                <lanes*> block.Z, <lanes*> (block.slope + a * BLOCK),
                self.widths[a], score,
            )
            score += self.widths[a]

    cdef void add_hessians(self, Block block, double* tiles) noexcept nogil:
        """Add to one padded square of `tiles` for each pair of predictors b ≤ a."""
        cdef Py_ssize_t a, b, pair
        for a in range(self.K):
            for b in range(a + 1):
                pair = a * self.K + b
                add_hessian(
                    <lanes*> block.Z, <lanes*> (block.curvature + pair * BLOCK),
                    max(self.widths[a], self.widths[b]),
                    min(self.widths[a], self.widths[b]),
                    <lanes*> block.scaled,
                    tiles + pair * self.padded * self.padded, self.padded,
                )

    cdef object assemble(self, const double* tiles):
        """The whole Hessian, from the lower triangles that add_hessians filled."""
        hessian = np.empty((self.n_params, self.n_params))
        cdef double[:, ::1] H = hessian
        cdef const double* square
        cdef double entry
        cdef Py_ssize_t a, b, j, k, left, top = 0
        for a in range(self.K):
            left = 0
            for b in range(a + 1):
                square = tiles + (a * self.K + b) * self.padded * self.padded
                for j in range(self.widths[a]):
                    for k in range(self.widths[b]):
                        entry = square[max(j, k) * self.padded + min(j, k)]
                        H[top + j, left + k] = H[left + k, top + j] = entry
                left += self.widths[b]
            top += self.widths[a]
        return hessian
