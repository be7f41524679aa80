# X, a block of rows at a time.
#
# Each block is copied into a small buffer, one column after another. The buffer stays
# in the CPU's cache, and every later loop runs along a column, which is what vector
# instructions want. The copy is also the one place that follows strides, converts to
# float64, centres and scales, so X as a whole is never copied.

from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport (
    int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t
)
from libc.stdlib cimport calloc, free

cdef enum:
    BLOCK = 128  # rows: 20 columns of them fill 20 kB of a 32 or 48 kB level-1 cache
    CACHE_LINE = 64  # bytes

ctypedef fused number:
    double
    float
    int8_t
    int16_t
    int32_t
    int64_t
    uint8_t
    uint16_t
    uint32_t
    uint64_t

# Where a block lies in X. Steps are in elements, and may be negative.
ctypedef struct Layout:
    Py_ssize_t n_rows, n_columns, row_step, column_step

ctypedef void (*BlockReader)(
    const char* source, Layout at, In centre, In factor, Out Z
) noexcept nogil


cdef void read_block(
    const number* x, Layout at, In centre, In factor, Out Z
) noexcept nogil:
    """Z = (x − centre)·factor, with Z's column j starting at Z[j·BLOCK].

    Main memory answers some 100 ns after it is asked. `prefetch` asks for the next
    block while this one is copied, without waiting. It is only a hint, so an address
    past the end of X does no harm.
    """
    cdef Py_ssize_t i, j, k
    cdef const number* source
    cdef const number* next_block = x + BLOCK * at.row_step
    cdef double[8] group

    if at.n_rows < BLOCK:  # the ragged last block
        for j in range(at.n_columns):
            source = x + j * at.column_step
            for i in range(at.n_rows):
                Z[j * BLOCK + i] = (source[i * at.row_step] - centre[j]) * factor[j]
    elif at.row_step == 1:  # columns are contiguous, as in a data frame
        for j in range(at.n_columns):
            source = x + j * at.column_step
            for i in range(0, BLOCK, 8):
                prefetch(next_block + j * at.column_step + i)
            for i in range(BLOCK):
                Z[j * BLOCK + i] = (source[i] - centre[j]) * factor[j]
    else:  # eight rows at a time, which reads a row-major X in the order it is stored
        for i in range(0, BLOCK, 8):
            for j in range(at.n_columns):
                prefetch(next_block + i * at.row_step + 8 * j)
                source = x + i * at.row_step + j * at.column_step
                for k in range(8):
                    group[k] = source[k * at.row_step]
                for k in range(8):
                    Z[j * BLOCK + i + k] = (group[k] - centre[j]) * factor[j]


cdef BlockReader reader_for(str dtype) except NULL:
    """Cython compiles read_block once for each type of number; pick one."""
    if dtype == "f8":
        return <BlockReader> read_block[double]
    if dtype == "f4":
        return <BlockReader> read_block[float]
    if dtype == "i1":
        return <BlockReader> read_block[int8_t]
    if dtype == "i2":
        return <BlockReader> read_block[int16_t]
    if dtype == "i4":
        return <BlockReader> read_block[int32_t]
    if dtype == "i8":
        return <BlockReader> read_block[int64_t]
    if dtype in ("u1", "b1"):
        return <BlockReader> read_block[uint8_t]
    if dtype == "u2":
        return <BlockReader> read_block[uint16_t]
    if dtype == "u4":
        return <BlockReader> read_block[uint32_t]
    if dtype == "u8":
        return <BlockReader> read_block[uint64_t]
    raise TypeError(f"the kernels cannot read {dtype}")


cdef class Table:
    """A two-dimensional NumPy array of any layout and real type, read in place."""

    cdef Py_buffer view
    cdef BlockReader read
    cdef readonly Py_ssize_t n_rows, n_columns
    cdef Layout layout

    def __cinit__(self, X):
        if X.ndim != 2 or not (X.flags.aligned and X.dtype.isnative):
            raise ValueError("X must be an aligned matrix in native byte order")
        self.read = reader_for(f"{X.dtype.kind}{X.itemsize}")
        PyObject_GetBuffer(X, &self.view, PyBUF_RECORDS_RO)
        self.n_rows, self.n_columns = self.view.shape[0], self.view.shape[1]
        self.layout.n_columns = self.n_columns
        self.layout.row_step = self.view.strides[0] // self.view.itemsize
        self.layout.column_step = self.view.strides[1] // self.view.itemsize

    def __dealloc__(self):
        PyBuffer_Release(&self.view)

    cdef void read_rows(
        self, Py_ssize_t first, Py_ssize_t n, const double* centre,
        const double* factor, double* Z,
    ) noexcept nogil:
        """Z = (x − centre)·factor for n ≤ BLOCK rows, starting at row `first`."""
        cdef Layout at = self.layout
        at.n_rows = n
        cdef char* source = <char*> self.view.buf + first * self.view.strides[0]
        self.read(source, at, centre, factor, Z)

    cdef int check_rows(self, Py_ssize_t start, Py_ssize_t stop) except -1:
        if not 0 <= start <= stop <= self.n_rows:
            raise IndexError(f"rows {start}:{stop} are not within 0:{self.n_rows}")
        return 0


cdef class Workspace:
    """Zeroed scratch memory for one call, starting on a cache line.

    A vector that straddles two cache lines costs two loads.
    """

    cdef void* memory
    cdef double* start

    def __cinit__(self, Py_ssize_t n_doubles):
        self.memory = calloc(n_doubles + CACHE_LINE, sizeof(double))
        if self.memory == NULL:
            raise MemoryError()
        self.start = <double*> ((<uintptr_t> self.memory | (CACHE_LINE - 1)) + 1)

    def __dealloc__(self):
        free(self.memory)
