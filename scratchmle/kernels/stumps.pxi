# The search for the best stump: the twin of models/stumps.py's `numpy_search`.
#
# NumPy works out the purity of every cut. This finds the same cut, but visits few:
#
#   1. Once, each column's sorted rows are divided into bins.
#   2. Each round, `tally` sums each class's weight in each bin. That reads memory in
#      order, with one addition a value. It gives the purity at the bins' edges, and
#      for each bin a ceiling that no cut inside it can pass.
#   3. `best_cut` goes row by row through only those bins whose ceiling reaches the
#      best purity so far. Stopping at the edges would be approximate; this is exact.

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, sqrt

cdef enum:
    MOST_CELLS = 65536  # pairs of bin and class that 16 bits can number
    STRETCH = 32768  # rows: their weights fill 256 kB of the level-2 cache

ctypedef struct Classes:
    Py_ssize_t K
    const int64_t* totals  # each class's weight
    bint gini


cdef inline double cut_purity(Classes c, const int64_t* left) noexcept nogil:
    """purity(left) + purity(right), given each class's weight on the left."""
    cdef double L, R, W_left = 0, W_right = 0, on_left = 0, on_right = 0
    cdef Py_ssize_t k
    for k in range(c.K):
        L, R = left[k], c.totals[k] - left[k]
        if c.gini:
            W_left, W_right = W_left + L, W_right + R
            on_left, on_right = on_left + L * L, on_right + R * R
        else:
            on_left, on_right = max(on_left, L), max(on_right, R)
    if c.gini:  # Σwₖ²/W; an empty side gives 0/1
        return on_left / max(W_left, 1.0) + on_right / max(W_right, 1.0)
    return on_left + on_right  # max wₖ


cdef inline double purity_ceiling(
    Classes c, const int64_t* start, const int64_t* end
) noexcept nogil:
    """No cut is purer, of those with startₖ ≤ Lₖ ≤ endₖ of class k on the left.

    For "error", give both sides the whole bin. For Gini, write the purity with the
    totals Tₖ, their sum W, and the weight L = ΣLₖ on the left:

        ΣTₖ²/W + ΣDₖ²/(W·L·(W − L)),   where Dₖ = W·Lₖ − Tₖ·L.

    Dₖ is highest if only the bin's rows of class k go left, and lowest if only the
    others do. L·(W − L) is an arch, so it is lowest at one end of the bin.
    """
    cdef int64_t total = 0, at_start = 0, at_end = 0
    cdef double T, D, own, high, low, first = 0, second = 0
    cdef Py_ssize_t k
    if not c.gini:
        for k in range(c.K):
            first = max(first, <double> end[k])
            second = max(second, <double> (c.totals[k] - start[k]))
        return first + second

    for k in range(c.K):
        total += c.totals[k]
        at_start += start[k]
        at_end += end[k]
    cdef double W = total, in_bin = at_end - at_start
    cdef double arch = min(
        <double> at_start * (total - at_start), <double> at_end * (total - at_end)
    )
    for k in range(c.K):
        T, own = c.totals[k], end[k] - start[k]
        D = W * start[k] - T * at_start
        high, low = D + (W - T) * own, D - T * (in_bin - own)
        first += T * T
        second += max(high * high, low * low)
    return (first + second / arch) / W if arch > 0 else INFINITY


cdef inline void add_to_cells(
    const uint16_t* cell, const int64_t* weights, Py_ssize_t n, int64_t* sums
) noexcept nogil:
    """Nearly all of a round's time. Four rows a turn spread the cost of looping."""
    cdef Py_ssize_t i, k
    for i in range(n // 4):
        for k in range(4):
            sums[cell[4 * i + k]] += weights[4 * i + k]
    for i in range(n - n % 4, n):
        sums[cell[i]] += weights[i]


cdef inline double survey_bins(
    Classes c, Py_ssize_t n_bins, int64_t* sums, Out ceiling
) noexcept nogil:
    """Make the sums running sums, fill in the ceilings, and return the best edge."""
    cdef Py_ssize_t b
    cdef double best = 0
    for b in range(n_bins * c.K):
        sums[b + c.K] += sums[b]
    for b in range(n_bins):
        best = max(best, cut_purity(c, sums + b * c.K))
        ceiling[b] = purity_ceiling(c, sums + b * c.K, sums + (b + 1) * c.K)
    return best


cdef class StumpSearch:
    """Call `set_column` once for each column; then, each round, `tally` on all the
    columns and `best_cut`. Threads may work on different columns at once."""

    cdef Py_ssize_t n, p, K, bin_size, n_bins
    cdef bint gini
    cdef uint16_t[::1] y
    # These have a row for each column of X. A "place" counts along its sorted rows.
    cdef uint32_t[:, ::1] order  # the row at each place
    cdef uint8_t[:, ::1] is_new  # whether the value there is above the one before
    cdef uint32_t[:, ::1] bin_start  # the place where each bin begins
    cdef uint16_t[:, ::1] cell  # each row's bin·K + class
    cdef int64_t[:, :, ::1] before  # each class's weight before each bin, and in all
    cdef double[:, ::1] ceiling

    def __cinit__(self, y, Py_ssize_t n_classes, Py_ssize_t n_columns, bint gini):
        self.y = np.array(y, dtype=np.uint16)
        self.n, self.p, self.K, self.gini = self.y.shape[0], n_columns, n_classes, gini
        if not (0 < self.n < 2**32 and self.p > 0 and 0 < self.K < MOST_CELLS):
            raise ValueError("the number of rows, columns or classes is out of range")
        if np.min(y) < 0 or np.max(y) >= self.K:
            raise ValueError(f"each label must be within 0:{self.K}")

        # More bins mean more ceilings, but fewer rows to visit: about √n is best.
        self.bin_size = max(
            <Py_ssize_t> sqrt(self.n) // 2, 4 * self.K,
            self.n // (MOST_CELLS // self.K) + 1,
        )
        self.n_bins = (self.n - 1) // self.bin_size + 1
        self.order = np.zeros((self.p, self.n), np.uint32)
        self.is_new = np.zeros((self.p, self.n), np.uint8)
        self.cell = np.zeros((self.p, self.n), np.uint16)
        self.bin_start = np.zeros((self.p, self.n_bins), np.uint32)
        self.before = np.zeros((self.p, self.n_bins + 1, self.K), np.int64)
        self.ceiling = np.zeros((self.p, self.n_bins))

    def set_column(
        self, Py_ssize_t j, const double[::1] x not None,
        const Py_ssize_t[::1] order not None,
    ):
        """Bin column j, given its values and the order that sorts them.

        Equal values all join the bin of the first, so every edge is a possible cut.
        The bins that such a run covers are left empty.
        """
        if not (0 <= j < self.p and x.shape[0] == order.shape[0] == self.n):
            raise ValueError(f"expected one of {self.p} columns of {self.n} rows")
        cdef Py_ssize_t place, row, b = -1
        cdef double previous = 0
        cdef bint is_new
        with nogil:
            for place in range(self.n):
                row = order[place]
                if not 0 <= row < self.n:
                    raise IndexError("the order names a row that does not exist")
                is_new = place == 0 or x[row] > previous
                while is_new and place >= (b + 1) * self.bin_size:
                    b += 1
                    self.bin_start[j, b] = place
                self.order[j, place] = row
                self.is_new[j, place] = is_new
                self.cell[j, row] = b * self.K + self.y[row]
                previous = x[row]
            for b in range(b + 1, self.n_bins):
                self.bin_start[j, b] = self.n

    def tally(
        self, const int64_t[::1] weights not None, Py_ssize_t start, Py_ssize_t stop
    ):
        """Sum the bins of columns start:stop; return the best purity at an edge."""
        self.check_weights(weights)
        if not 0 <= start <= stop <= self.p:
            raise IndexError(f"columns {start}:{stop} are not within 0:{self.p}")
        cdef Py_ssize_t j, size, first = 0
        cdef int64_t* before
        cdef double* ceiling
        cdef Classes c
        cdef double best = 0
        with nogil:
            for j in range(start, stop):
                memset(&self.before[j, 0, 0], 0, self.before.strides[0])
            while first < self.n:  # a stretch of weights serves every column from cache
                size = min(STRETCH, self.n - first)
                for j in range(start, stop):
                    add_to_cells(
                        &self.cell[j, first], &weights[first], size,
                        &self.before[j, 1, 0],
                    )
                first += STRETCH
            for j in range(start, stop):
                before, c = &self.before[j, 0, 0], self.classes(j)
                ceiling = &self.ceiling[j, 0]
                if self.K == 2:  # inlined with a known K, the loops over classes unroll
                    c.K = 2
                    best = max(best, survey_bins(c, self.n_bins, before, ceiling))
                else:
                    best = max(best, survey_bins(c, self.n_bins, before, ceiling))
        return best

    def best_cut(self, const int64_t[::1] weights not None, double best, double tie):
        """(column, place of the first row on the right, class weights left, right).

        `best` is the best that `tally` returned. The place is 0 if no cut helps.
        """
        self.check_weights(weights)
        cdef Workspace space = Workspace(self.K)
        cdef int64_t* left = <int64_t*> space.start
        cdef Py_ssize_t j, b, k, place
        for j in range(self.p):
            PyErr_CheckSignals()  # Ctrl-C
            with nogil:
                for b in range(self.n_bins):
                    if self.ceiling[j, b] > best:
                        self.walk(j, b, &weights[0], INFINITY, left)
                        best = max(best, self.ceiling[j, b])

        # Now that the best purity is known, find the first cut that ties with it.
        totals = [self.before[0, self.n_bins, k] for k in range(self.K)]
        cdef double good_enough = best - tie * sum(totals)
        if cut_purity(self.classes(0), &self.before[0, 0, 0]) < good_enough:
            for j in range(self.p):
                PyErr_CheckSignals()
                for b in range(self.n_bins):
                    if self.ceiling[j, b] < good_enough:
                        continue
                    place = self.walk(j, b, &weights[0], good_enough, left)
                    if place > 0:
                        return (
                            j, place, [left[k] for k in range(self.K)],
                            [totals[k] - left[k] for k in range(self.K)],
                        )
        return 0, 0, [0] * self.K, totals

    def rows_at(self, Py_ssize_t j, Py_ssize_t place):
        """The two rows beside a cut, and whether each row goes left.

        The cells settle all but one bin. One column of a row-major X would cost a
        cache line for each row, where the cells cost two bytes.
        """
        if not (0 <= j < self.p and 0 < place < self.n):
            raise IndexError(f"there is no cut at place {place} of column {j}")
        goes_left = np.empty(self.n, bool)
        cdef uint8_t[::1] view = goes_left.view(np.uint8)
        cdef uint8_t* flags = &view[0]
        cdef const uint16_t* cell = &self.cell[j, 0]
        cdef Py_ssize_t i, n = self.n, b = place // self.bin_size
        cdef uint16_t first_cell = b * self.K
        for i in range(n):
            flags[i] = cell[i] < first_cell
        for i in range(self.bin_start[j, b], place):
            flags[self.order[j, i]] = True
        return (self.order[j, place - 1], self.order[j, place]), goes_left

    cdef Py_ssize_t walk(
        self, Py_ssize_t j, Py_ssize_t b, const int64_t* weights, double good_enough,
        int64_t* left,
    ) noexcept nogil:
        """The place of bin b's first cut that is good enough, with `left` filled in.

        If there is none, return 0, and lower the ceiling to the bin's best purity.
        """
        cdef Classes c = self.classes(j)
        cdef Py_ssize_t place, row
        cdef double purity, best = 0
        memcpy(left, &self.before[j, b, 0], c.K * sizeof(int64_t))
        for place in range(self.bin_start[j, b], min((b + 1) * self.bin_size, self.n)):
            if self.is_new[j, place]:
                purity = cut_purity(c, left)
                if purity >= good_enough:
                    return place
                best = max(best, purity)
            row = self.order[j, place]
            left[self.y[row]] += weights[row]
        self.ceiling[j, b] = best
        return 0

    cdef inline Classes classes(self, Py_ssize_t j) noexcept nogil:
        return Classes(self.K, &self.before[j, self.n_bins, 0], self.gini)

    cdef int check_weights(self, const int64_t[::1] weights) except -1:
        if weights.shape[0] != self.n:
            raise ValueError(f"expected {self.n} weights")
        return 0
