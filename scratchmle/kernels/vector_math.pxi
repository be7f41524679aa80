# exp and log, good to about two units in the last place.
#
# A call to the C library handles one number, and stops the loop around it from
# being vectorised. These are straight-line arithmetic: the compiler inlines them and
# runs 2, 4 or 8 rows in each instruction. `a if test else b` is no branch here; both
# sides are computed, and a mask picks one for each row.

from libc.math cimport INFINITY, NAN

cdef extern from *:
    # Literals, rather than variables that the compiler would have to load.
    const double LOG2_E "1.4426950408889634"
    # log 2 in two parts. The first ends in 21 zero bits, so k times it is exact.
    const double LOG_2_HIGH "0x1.62e42feep-1"
    const double LOG_2_LOW "1.9082149292705877e-10"
    # A double this large has no bits left for a fraction: adding it rounds to a
    # whole number, and leaves that number in the lowest bits of the sum.
    const double ROUNDER "0x1.8p52"
    const double SQRT_HALF "0.7071067811865476"
    const double SMALLEST_NORMAL "0x1p-1022"


cdef inline double nearest_whole(double x) noexcept nogil:
    return (x + ROUNDER) - ROUNDER


cdef inline double power_of_two(double k) noexcept nogil:
    """2ᵏ for a whole k in −1022..1023: write k + 1023 into the exponent's bits."""
    return from_bits((to_bits(k + ROUNDER) + 1023) << 52)


cdef inline double vector_exp(double x) noexcept nogil:
    """eˣ = 2ᵏ·eʳ, with k whole and |r| ≤ ½ log 2."""
    x = -746.0 if x < -746.0 else x  # past these, eˣ is 0 or ∞ anyway
    x = 710.0 if x > 710.0 else x
    cdef double k = nearest_whole(x * LOG2_E)
    cdef double r = (x - k * LOG_2_HIGH) - k * LOG_2_LOW

    # eʳ = Σ rʲ/j!, to j = 13. Grouping the terms (Estrin's scheme) gives short
    # chains that the CPU overlaps; Horner's rule would be one long chain.
    cdef double r2 = r * r
    cdef double r4 = r2 * r2
    cdef double a = 1. / 2 + r * (1. / 6) + r2 * (1. / 24 + r * (1. / 120))
    cdef double b = 1. / 720 + r * (1. / 5040) + r2 * (1. / 40320 + r * (1. / 362880))
    cdef double c = 1. / 3628800 + r * (1. / 39916800)
    c += r2 * (1. / 479001600 + r * (1. / 6227020800.))
    cdef double exp_r = 1 + (r + r2 * (a + r4 * (b + r4 * c)))

    # 2ᵏ in two factors, since near the ends of the range it is itself no double.
    cdef double half = nearest_whole(0.5 * k)
    return exp_r * power_of_two(half) * power_of_two(k - half)


cdef inline double atanh_tail(double s2) noexcept nogil:
    """(atanh(s) − s)/s³ = 1/3 + s²/5 + s⁴/7 + …, given s² ≤ 0.03."""
    cdef double s4 = s2 * s2
    cdef double s8 = s4 * s4
    cdef double a = 1. / 3 + s2 * (1. / 5) + s4 * (1. / 7 + s2 * (1. / 9))
    cdef double b = 1. / 11 + s2 * (1. / 13) + s4 * (1. / 15 + s2 * (1. / 17))
    return a + s8 * (b + s8 * (1. / 19 + s2 * (1. / 21)))


cdef inline double log_of_sum(double x, double crumb) noexcept nogil:
    """log(x + crumb), for a normal x > 0 and a crumb too small to add to it.

    Write x = 2ᵏ·m with √½ ≤ m < √2. Then log x = k log 2 + 2 atanh((m − 1)/(m + 1)).
    """
    # Shifted like this, the exponent's bits hold k + 1023.
    cdef uint64_t exponent = (to_bits(x) + to_bits(1.0) - to_bits(SQRT_HALF)) >> 52
    cdef double k = from_bits(to_bits(ROUNDER) + exponent) - (ROUNDER + 1023)
    cdef double m = from_bits(to_bits(x) - ((exponent - 1023) << 52))
    cdef double f = (m - 1) + crumb * power_of_two(-k if k < 1022 else -1022.0)
    cdef double s = f / (2 + f)
    # 2s = f − s·f, so the largest term, f, carries no error from the division.
    cdef double log_m = f - s * (f - 2 * s * s * atanh_tail(s * s))
    return k * LOG_2_HIGH + (log_m + k * LOG_2_LOW)


cdef inline double with_log_limits(double x, double log_x) noexcept nogil:
    """log_x, except where x is 0, ∞, negative or NaN."""
    log_x = log_x if x < INFINITY else x
    log_x = -INFINITY if x == 0 else log_x
    return NAN if x < 0 else log_x


cdef inline double vector_log(double x) noexcept nogil:
    # The tiniest doubles keep no exponent in their bits; scale them up by 2⁶⁴ first.
    cdef double k = 64.0 if x < SMALLEST_NORMAL else 0.0
    cdef double log_x = log_of_sum(x * power_of_two(k), 0)
    return with_log_limits(x, log_x - k * LOG_2_LOW - k * LOG_2_HIGH)


cdef inline double vector_log1p(double x) noexcept nogil:
    """log(1 + x), keeping the digits of x that 1 + x rounds away."""
    cdef double total = 1 + x
    return with_log_limits(total, log_of_sum(total, x - (total - 1)))


def exp_and_logs(const double[::1] x, double[:, ::1] out):
    """Write exp, log and log1p of x to the three rows of `out`, to check them."""
    cdef Py_ssize_t i
    if out.shape[0] != 3 or out.shape[1] != x.shape[0]:
        raise ValueError("out must have shape (3, len(x))")
    for i in range(x.shape[0]):
        out[0, i] = vector_exp(x[i])
        out[1, i] = vector_log(x[i])
        out[2, i] = vector_log1p(x[i])
