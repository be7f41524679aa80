from libc.stdint cimport uint64_t

cdef extern from "machine.h" nogil:
    # Cython is told that `lanes` is a double, so that it allows + and * on it.
    ctypedef double lanes
    const lanes zeros
    enum: LANES
    double add_lanes(lanes vector)
    lanes load_once(const lanes* address)

    # `restrict` promises that an output overlaps no input. Without it the compiler
    # must assume that each store may change the next load, and cannot vectorise.
    ctypedef const double* In "const double* __restrict"
    ctypedef double* Out "double* __restrict"

    void prefetch(const void* address)
    uint64_t to_bits(double x)
    double from_bits(uint64_t bits)
    bint can_run_avx2()
    bint can_run_avx512()
    void start_forcing_inline()
    void stop_forcing_inline()


# A call inside a loop stops it from being vectorised, so `cdef inline` must be an
# order, not a hint. These two marks act by where they land in the C file: Cython writes
# our functions in order, then the module's statements, then its own helpers.
cdef inline void before_our_functions() noexcept:
    start_forcing_inline()


stop_forcing_inline()


def instruction_sets():
    """The builds that exist and that this CPU can run, slowest first."""
    usable = {"portable": True, "avx2": can_run_avx2(), "avx512": can_run_avx512()}
    return [name for name in usable if usable[name]]
