# Twins of likelihood/special.py, as straight-line arithmetic that vectorises.

# A function's value and its first two derivatives.
ctypedef struct Jet:
    double value, slope, bend

cdef enum:
    LARGE = 16  # where Stirling's series takes over
    DEGREE = 25

# (φ(t)/Φ(−t) − t)·(t + 4) as a polynomial in x = (t − 4)/(t + 4), highest power first.
# The change of variable folds all t ≥ 0 into −1 ≤ x < 1, where the function is so
# smooth that mpmath.chebyfit(f, [-1, 1], 26) is within 1e-15 of it.
cdef extern from *:
    """
    static const double excess_polynomial[] = {
        -3.906712950026719e-08, 1.2092741817440664e-07, 2.840160145929499e-07,
        -1.3026750421332581e-06, -6.640976302471407e-07, 7.464075734069352e-06,
        -1.955337058016633e-06, -3.1005834010810926e-05, 2.596105567201829e-05,
        0.00010437477735687797, -0.0001505119796204935, -0.0002890349979161768,
        0.0006655572509836024, 0.0005947679786219582, -0.0024858061982876026,
        -0.000373565759280048, 0.007961413170404861, -0.004488592869381731,
        -0.020800454483315578, 0.031656527751079556, 0.03370366766085787,
        -0.13822449149106505, 0.06751792792265662, 0.40195670380644866,
        -1.1822045015192792, 1.804857155915768,
    };
    """
    const double[DEGREE + 1] excess_polynomial
    const double LOG_SQRT_2PI "0.9189385332046728"


cdef inline double normal_excess(double t) noexcept nogil:
    """φ(t)/Φ(−t) − t, for t ≥ 0: how far the normal hazard lies above t."""
    cdef double inverse = 1 / (t + 4)
    cdef double x = 1 - 8 * inverse
    # Horner's rule, on the odd and the even powers apart: two chains that overlap.
    cdef double odd = 0, even = 0
    cdef int j
    for j in range((DEGREE + 1) // 2):
        odd = odd * (x * x) + excess_polynomial[2 * j]
        even = even * (x * x) + excess_polynomial[2 * j + 1]
    return (even + x * odd) * inverse


cdef inline double vector_expm1(double x) noexcept nogil:
    """eˣ − 1 for x ≤ 0. Kahan's trick: dividing by log u cancels the rounding in u."""
    cdef double u = vector_exp(x)
    cdef double near = x if u == 1 else (u - 1) * x / vector_log(u)
    return near if x > -1 else u - 1


cdef inline Jet log1p_ratio_near_zero(double x) noexcept nogil:
    """L(x) = log(1 + x)/x for 0 ≤ x < 0.4, from the series' cubic tail."""
    cdef Jet near
    cdef double inverse = 1 / (1 + x), half = 1 / (2 + x)
    cdef double cubic = half * (0.5 + 2 * half * half * atanh_tail(x * x * half * half))
    near.value = 1 - x * (0.5 - x * cubic)
    near.slope = 0.5 - inverse - x * cubic
    near.bend = 2 * cubic - x * inverse * inverse
    return near


cdef inline Jet log1p_ratio(double x) noexcept nogil:
    """L(x) = log(1 + x)/x for x ≥ 0."""
    cdef Jet near = log1p_ratio_near_zero(x), far
    cdef double inverse = 1 / (1 + x), over_x = 1 / x
    far.value = vector_log1p(x) * over_x
    far.slope = (inverse - far.value) * over_x
    far.bend = -(inverse * inverse + 2 * far.slope) * over_x
    near.value = near.value if x < 0.4 else far.value
    near.slope = near.slope if x < 0.4 else far.slope
    near.bend = near.bend if x < 0.4 else far.bend
    return near


cdef inline Jet damped_mean(
    double log_mu, double mu, double a, double log_a
) noexcept nogil:
    """G = log(1 + aμ)/a, and its derivatives in a. μ may overflow where G does not."""
    cdef double x = a * mu, m = 1 / (a + 1 / mu), over_a = 1 / a
    cdef Jet ratio = log1p_ratio_near_zero(x), G
    G.value = (vector_log1p(x) if x < INFINITY else log_a + log_mu) * over_a
    G.slope = (m - G.value) * over_a
    G.bend = -(m * m + 2 * G.slope) * over_a
    G.value = mu * ratio.value if x < 0.4 else G.value  # G = μ·L(aμ)
    G.slope = mu * mu * ratio.slope if x < 0.4 else G.slope
    G.bend = mu * mu * mu * ratio.bend if x < 0.4 else G.bend
    return G


cdef inline Jet stirling_series(double u) noexcept nogil:
    """Stirling's error δ as a function of u = 1/k, and its derivatives in u."""
    cdef Jet series
    cdef double s = u * u
    cdef double delta = 1. / 1188 - s * (691. / 360360)
    cdef double slope = 1. / 132 - s * (691. / 32760)
    cdef double bend = 2. / 33 - s * (691. / 3276)
    delta = 1. / 12 - s * (1. / 360 - s * (1. / 1260 - s * (1. / 1680 - s * delta)))
    slope = 1. / 12 - s * (1. / 120 - s * (1. / 252 - s * (1. / 240 - s * slope)))
    bend = -u * (1. / 60 - s * (1. / 63 - s * (1. / 40 - s * bend)))
    series.value, series.slope, series.bend = u * delta, slope, bend
    return series


cdef inline Jet stirling_sum(double t, double a) noexcept nogil:
    """F(t), where F(y) − F(16) is Σ log(1 + ja) over j = 16, …, y − 1."""
    cdef double v = 1 / (1 + t * a)
    cdef Jet ratio = log1p_ratio(t * a), delta = stirling_series(a * v), F
    F.value = t * (ratio.value - 1) + (t - 0.5) * t * a * ratio.value + delta.value
    F.slope = t * t * ratio.slope + (t - 0.5) * t * v + delta.slope * v * v
    F.bend = t * t * (t * ratio.bend - (t - 0.5) * v * v)
    F.bend += (delta.bend * v - 2 * t * delta.slope) * v * v * v
    return F


cdef Jet gamma_constant(double k) noexcept nogil:
    """c(k) = k log k − k − log Γ(k). A small k is carried up by Γ(k + 1) = kΓ(k)."""
    cdef int j, steps = LARGE if k < LARGE else 0
    cdef double K = k + steps, u = 1 / K, product = 1
    cdef double log_K = vector_log(K), log_share = vector_log(k / K)
    cdef Jet delta = stirling_series(u), c
    c.slope = log_share + u * (0.5 + u * delta.slope)
    c.bend = steps * u / k - u * u * (0.5 + u * (2 * delta.slope + u * delta.bend))
    for j in range(steps):
        product *= k + j
        c.slope += 1 / (k + j)
        c.bend -= 1 / ((k + j) * (k + j))
    c.value = 0.5 * log_K - LOG_SQRT_2PI - delta.value
    c.value += k * log_share + steps * (1 - log_K) + vector_log(product)
    return c


cdef inline double exp_gap_near_zero(double w) noexcept nogil:
    """eʷ − 1 − w = w²/2! + w³/3! + …, for |w| < 0.1."""
    cdef double rest = 1. / 40320 + w * (1. / 362880 + w * (1. / 3628800))
    rest = 1. / 120 + w * (1. / 720 + w * (1. / 5040 + w * rest))
    return w * w * (1. / 2 + w * (1. / 6 + w * (1. / 24 + w * rest)))


cdef void log_rising(In y, double a, Out value, Out slope, Out bend) noexcept nogil:
    """Σ log(1 + ja) over j = 0, …, y − 1, and its derivatives in a, for one block."""
    cdef Py_ssize_t i, j
    cdef Jet tail, start = stirling_sum(LARGE, a)
    cdef double term, rate
    for i in range(BLOCK):
        tail = stirling_sum(y[i], a)
        value[i] = tail.value - start.value if y[i] > LARGE else 0
        slope[i] = tail.slope - start.slope if y[i] > LARGE else 0
        bend[i] = tail.bend - start.bend if y[i] > LARGE else 0
    # Each row needs a different number of terms. Give every row all of them, masked.
    for j in range(1, LARGE):
        term, rate = vector_log1p(j * a), j / (1 + j * a)
        for i in range(BLOCK):
            value[i] += term if y[i] > <double> j else 0
            slope[i] += rate if y[i] > <double> j else 0
            bend[i] -= rate * rate if y[i] > <double> j else 0
