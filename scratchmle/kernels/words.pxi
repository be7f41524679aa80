# Naive Bayes on counts: the twins of models/naive_bayes.py's two products.
#
# In CSR form, document i's counts are counts[starts[i]:starts[i + 1]], and `words`
# holds the column of each. Each loop checks each count as it uses it, which costs
# next to nothing, and so no separate pass has to look for a bad one. Each returns
# whether every count was finite and not negative.

cdef enum:
    AHEAD = 64  # counts

ctypedef fused position:
    int32_t
    int64_t

ctypedef fused amount:
    double
    float
    int64_t


cdef inline bint is_count(double x) noexcept nogil:
    return (x >= 0) & (x < INFINITY)


cdef int check_starts(
    const position[::1] starts, Py_ssize_t n, Py_ssize_t size
) except -1:
    cdef Py_ssize_t i
    if starts.shape[0] != n + 1 or starts[0] < 0 or starts[n] > size:
        raise ValueError(f"starts must mark out {n} rows within {size} counts")
    cdef bint in_order = True
    for i in range(n):
        in_order &= starts[i] <= starts[i + 1]
    if not in_order:
        raise ValueError("starts must not decrease")
    return 0


def add_sparse_totals(
    const position[::1] starts not None, const position[::1] words not None,
    const amount[::1] counts not None, const Py_ssize_t[::1] y not None,
    const double[::1] weights not None, double[:, ::1] totals not None,
):
    """totals[yᵢ, j] += wᵢ·xᵢⱼ: one addition for each count, however many classes."""
    cdef Py_ssize_t i, at, n = y.shape[0]
    cdef size_t word, K = totals.shape[0], p = totals.shape[1]
    cdef double weight, x
    cdef double* row
    cdef bint is_valid = True
    check_starts(starts, n, min(words.shape[0], counts.shape[0]))
    if weights.shape[0] != n or p == 0:
        raise ValueError("each row needs a weight, and totals a column")
    with nogil:
        for i in range(n):
            if <size_t> y[i] >= K:
                raise IndexError("a class is outside the table")
            row, weight = &totals[y[i], 0], weights[i]
            for at in range(starts[i], starts[i + 1]):
                word, x = words[at], counts[at]
                if word >= p:
                    raise IndexError("a word is outside the table")
                is_valid &= is_count(x)
                row[word] += weight * x
    return is_valid


def fill_sparse_sums(
    const position[::1] starts not None, const position[::1] words not None,
    const amount[::1] counts not None, const double[:, ::1] table not None,
    double[:, ::1] out not None,
):
    """out = X·table. A row of the table is two classes, or whole vectors of them."""
    cdef Py_ssize_t i, k, at, first, n = out.shape[0], K = out.shape[1]
    cdef Py_ssize_t width = table.shape[1], last = words.shape[0] - 1
    cdef size_t word, p = table.shape[0]
    cdef lanes[1] total
    cdef lanes running
    cdef double x, left, right
    cdef bint is_valid = True
    check_starts(starts, n, min(words.shape[0], counts.shape[0]))
    if not (K == width == 2 or (K <= width and width % LANES == 0)) or p * K == 0:
        raise ValueError(f"table needs {K} columns, padded to a multiple of {LANES}")
    cdef const double* rows = &table[0, 0]
    with nogil:
        for i in range(n):
            if K == 2:
                left = right = 0
                for at in range(starts[i], starts[i + 1]):
                    word, x = words[at], counts[at]
                    if word >= p:
                        raise IndexError("a word is outside the table")
                    is_valid &= is_count(x)
                    left += x * rows[word * width]
                    right += x * rows[word * width + 1]
                out[i, 0], out[i, 1] = left, right
                continue
            first = 0
            while first < K:
                running = zeros
                for at in range(starts[i], starts[i + 1]):
                    word, x = words[at], counts[at]
                    if word >= p:
                        raise IndexError("a word is outside the table")
                    is_valid &= is_count(x)
                    # A rare word's row is far out in memory, so ask for it early.
                    prefetch(rows + words[min(at + AHEAD, last)] * width + first)
                    running += x * (<const lanes*> (rows + word * width + first))[0]
                total[0] = running
                for k in range(min(LANES, K - first)):
                    out[i, first + k] = (<double*> total)[k]
                first += LANES
    return is_valid


cdef inline bint add_row(
    const amount* counts, Py_ssize_t n, double weight, Out total
) noexcept nogil:
    cdef Py_ssize_t j, n_valid = 0
    for j in range(n):
        n_valid += is_count(counts[j])
        total[j] += weight * counts[j]
    return n_valid == n


def add_dense_totals(
    const amount[:, ::1] X not None, const Py_ssize_t[::1] y not None,
    const double[::1] weights not None, double[:, ::1] totals not None,
):
    """totals[yᵢ] += wᵢ·xᵢ"""
    cdef Py_ssize_t i, n = X.shape[0], p = X.shape[1]
    cdef bint is_valid = True
    if y.shape[0] != n or weights.shape[0] != n or totals.shape[1] != p or p == 0:
        raise ValueError("each row needs a class and a weight, and each word a total")
    with nogil:
        for i in range(n):
            if not 0 <= y[i] < totals.shape[0]:
                raise IndexError("a class is outside the table")
            is_valid &= add_row(&X[i, 0], p, weights[i], &totals[y[i], 0])
    return is_valid


def fill_dense_sums(
    const amount[:, ::1] X not None, const double[:, :, ::1] table not None,
    double[:, ::1] out not None,
):
    """out = X·tableᵀ, by tiles of 3 rows and 3 classes. table[b, k] holds block b of
    class k's words, and is padded with zeros to whole blocks and tiles."""
    cdef Py_ssize_t n = X.shape[0], p = X.shape[1], K = out.shape[1]
    cdef Py_ssize_t n_blocks = (p + BLOCK - 1) // BLOCK, width = table.shape[1]
    if out.shape[0] != n or table.shape[0] != n_blocks or table.shape[2] != BLOCK:
        raise ValueError("out needs a row for each of X's, and table all of its words")
    if width % TILE or width < K:
        raise ValueError(f"table needs {K} classes, padded to a multiple of {TILE}")
    cdef Workspace space = Workspace(TILE * (BLOCK + width))
    cdef double* U = space.start
    cdef double* sums = U + TILE * BLOCK
    cdef Py_ssize_t a, b, k, size, height, first = 0
    cdef bint is_valid = True
    with nogil:
        while first < n:
            height = min(TILE, n - first)
            memset(sums, 0, TILE * width * sizeof(double))
            for b in range(n_blocks):
                memset(U, 0, TILE * BLOCK * sizeof(double))
                size = min(BLOCK, p - b * BLOCK)
                for a in range(height):
                    is_valid &= add_row(
                        &X[first + a, b * BLOCK], size, 1, U + a * BLOCK
                    )
                for k in range(width // TILE):
                    add_tile(
                        <lanes*> U, <lanes*> &table[b, k * TILE, 0],
                        sums + k * TILE, width,
                    )
            for a in range(height):
                for k in range(K):
                    out[first + a, k] = sums[a * width + k]
            first += TILE
    return is_valid


def padding():
    """What the tables' sides must be multiples of."""
    return LANES, TILE, BLOCK
