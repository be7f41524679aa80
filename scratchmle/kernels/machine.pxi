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
    bint cpu_has_avx2()
    bint cpu_has_avx512()


def instruction_sets():
    """The builds that this CPU can run, slowest first."""
    usable = {"portable": True, "avx2": cpu_has_avx2(), "avx512": cpu_has_avx512()}
    return [name for name in usable if usable[name]]
