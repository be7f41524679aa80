# The three products of the chain rule, on one block Z of `width` columns.
#
# The compiler may not reorder a sum of doubles, since that changes its rounding, so
# it will not vectorise one. These loops do it by hand, with `lanes`: each lane keeps
# its own running sum, and the lanes are added at the very end.

cdef enum:
    VECTORS = BLOCK // LANES  # registers' worth of rows in a column
    TILE = 3  # 3 × 3 sums and their operands fit the 16 registers of AVX2
    STRIP = 8  # as many independent sums as it takes to keep the multipliers busy


cdef inline void multiply(const lanes* u, const lanes* v, lanes* out) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(VECTORS):
        out[i] = u[i] * v[i]


cdef inline double dot(const lanes* u, const lanes* v) noexcept nogil:
    """uᵀv. Four running sums, so that no addition waits for the one before."""
    cdef lanes[4] total
    cdef Py_ssize_t i, k
    for k in range(4):
        total[k] = zeros
    for i in range(0, VECTORS, 4):
        for k in range(4):
            total[k] += u[i + k] * v[i + k]
    return add_lanes((total[0] + total[1]) + (total[2] + total[3]))


cdef void add_predictor(
    const lanes* Z, const double* beta, Py_ssize_t width, lanes* eta
) noexcept nogil:
    """η += Zβ. A strip of η stays in registers while the columns go by."""
    cdef lanes[STRIP] strip
    cdef Py_ssize_t i, j, k
    for i in range(VECTORS // STRIP):
        for k in range(STRIP):
            strip[k] = eta[i * STRIP + k]
        for j in range(width):
            for k in range(STRIP):
                strip[k] += beta[j] * Z[j * VECTORS + i * STRIP + k]
        for k in range(STRIP):
            eta[i * STRIP + k] = strip[k]


cdef void add_score(
    const lanes* Z, const lanes* slope, Py_ssize_t width, double* score
) noexcept nogil:
    """score += Zᵀℓ′"""
    cdef Py_ssize_t j
    for j in range(width):
        score[j] += dot(Z + j * VECTORS, slope)


cdef inline void add_tile(
    const lanes* U, const lanes* V, double* out, Py_ssize_t out_width
) noexcept nogil:
    """out += UᵀV, for three columns of each.

    One dot product loads two vectors for each multiplication. Nine at once load six
    for nine, and it is the loads that the CPU runs out of first.
    """
    cdef lanes[TILE][TILE] total
    cdef lanes[TILE] v
    cdef lanes u
    cdef Py_ssize_t i, a, b
    for a in range(TILE):
        for b in range(TILE):
            total[a][b] = zeros
    for i in range(VECTORS):
        for b in range(TILE):
            v[b] = load_once(V + b * VECTORS + i)
        for a in range(TILE):
            u = load_once(U + a * VECTORS + i)
            for b in range(TILE):
                total[a][b] += u * v[b]
    for a in range(TILE):
        for b in range(TILE):
            out[a * out_width + b] += add_lanes(total[a][b])


cdef void add_hessian(
    const lanes* Z, const lanes* curvature, Py_ssize_t height, Py_ssize_t width,
    lanes* scaled, double* hessian, Py_ssize_t hessian_width,
) noexcept nogil:
    """hessian += Zᵀ diag(ℓ″) Z, for Z's first `height` columns by its first `width`.

    The product is symmetric, so tiles above the diagonal are skipped. Z and the
    Hessian are padded to a whole number of tiles, so that no tile is ragged.
    """
    cdef Py_ssize_t a, j, k
    for j in range((height + TILE - 1) // TILE):
        for a in range(TILE):
            multiply(Z + (j * TILE + a) * VECTORS, curvature, scaled + a * VECTORS)
        for k in range(min(j + 1, (width + TILE - 1) // TILE)):
            add_tile(
                scaled, Z + k * TILE * VECTORS,
                hessian + (j * hessian_width + k) * TILE, hessian_width,
            )
