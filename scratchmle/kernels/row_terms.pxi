# Each model's ℓ and its derivatives for one block of rows: the twins of the
# `row_terms` functions in models/. Each is a plain loop with no call and no branch,
# which is all that the compiler needs to vectorise it.
#
# With K linear predictors, predictor a's values start at eta[a·BLOCK] and
# slope[a·BLOCK], and ∂²ℓ/∂ηₐ∂η_b (for b ≤ a) at curvature[(a·K + b)·BLOCK].
# Likewise the vectors that follow y start at extra[0], extra[BLOCK], and so on.

from libc.float cimport DBL_MAX
from libc.math cimport fabs

ctypedef void (*RowTerms)(
    Py_ssize_t K, In eta, In y, In extra, Out loglik, Out slope, Out curvature
) noexcept nogil

cdef extern from *:
    const double SQRT_2PI "2.5066282746310007"


cdef void logistic(
    Py_ssize_t K, In eta, In y, In extra, Out loglik, Out slope, Out curvature
) noexcept nogil:
    cdef Py_ssize_t i
    cdef double sign, margin, odds, p_likely, p_unlikely
    for i in range(BLOCK):
        sign = 2 * y[i] - 1
        margin = sign * eta[i]
        # One exp serves all three terms, and e^−|η| cannot overflow.
        odds = vector_exp(-fabs(margin))
        p_likely = 1 / (1 + odds)
        p_unlikely = odds * p_likely
        loglik[i] = (0 if margin > 0 else margin) - vector_log1p(odds)  # log p_right
        slope[i] = sign * (p_unlikely if margin > 0 else p_likely)  # ℓ′ = y − p
        curvature[i] = -p_likely * p_unlikely  # ℓ″ = −p(1 − p)


cdef void squares(
    Py_ssize_t K, In eta, In y, In extra, Out loglik, Out slope, Out curvature
) noexcept nogil:
    cdef Py_ssize_t i
    cdef double residual
    for i in range(BLOCK):
        residual = y[i] - eta[i]
        loglik[i] = -0.5 * residual * residual  # ℓ  = −½(y − η)²
        slope[i] = residual  # ℓ′ = y − η
        curvature[i] = -1  # ℓ″ = −1


cdef void normal(
    Py_ssize_t K, In eta, In y, In extra, Out loglik, Out slope, Out curvature
) noexcept nogil:
    cdef Py_ssize_t i
    cdef double z
    cdef double sigma = eta[BLOCK]  # the second predictor, the same in every row
    cdef double log_sigma = vector_log(sigma)
    cdef double inverse = 1 / sigma
    for i in range(BLOCK):
        z = (y[i] - eta[i]) * inverse
        loglik[i] = -0.5 * z * z - log_sigma - LOG_SQRT_2PI
        slope[i] = z * inverse  # ∂ℓ/∂μ
        slope[BLOCK + i] = (z * z - 1) * inverse  # ∂ℓ/∂σ
        curvature[i] = -inverse * inverse  # ∂²ℓ/∂μ²
        curvature[2 * BLOCK + i] = -2 * z * inverse * inverse  # ∂²ℓ/∂σ∂μ
        curvature[3 * BLOCK + i] = (1 - 3 * z * z) * inverse * inverse  # ∂²ℓ/∂σ²


cdef void probit(
    Py_ssize_t K, In eta, In y, In extra, Out loglik, Out slope, Out curvature
) noexcept nogil:
    cdef Py_ssize_t i
    cdef double sign, margin, t, excess, hazard, density, tail, ratio, logged
    for i in range(BLOCK):
        sign = 2 * y[i] - 1
        margin = sign * eta[i]
        t = fabs(margin)
        excess = normal_excess(t)
        hazard = t + excess  # φ(t)/Φ(−t)
        density = vector_exp(-0.5 * t * t) * (1 / SQRT_2PI)
        tail = density / hazard  # Φ(−t)
        ratio = density / (1 - tail) if margin > 0 else hazard  # λ = φ/Φ
        # One log serves both sides: log(1 − tail), or log φ − log hazard.
        logged = vector_log1p(-tail if margin > 0 else hazard - 1)
        loglik[i] = logged if margin > 0 else -0.5 * t * t - LOG_SQRT_2PI - logged
        slope[i] = sign * ratio
        curvature[i] = -ratio * (ratio + t if margin > 0 else excess)  # −λ(λ + m)


cdef void poisson(
    Py_ssize_t K, In eta, In y, In extra, Out loglik, Out slope, Out curvature
) noexcept nogil:
    cdef Py_ssize_t i
    cdef double mu
    for i in range(BLOCK):
        mu = vector_exp(eta[i])
        loglik[i] = y[i] * eta[i] - mu - extra[i]  # extra is log y!
        slope[i] = y[i] - mu
        curvature[i] = -mu


cdef void negative_binomial(
    Py_ssize_t K, In eta, In y, In extra, Out loglik, Out slope, Out curvature
) noexcept nogil:
    cdef Py_ssize_t i
    cdef double mu, shrink, m, alpha = eta[BLOCK]
    cdef double log_alpha = vector_log(alpha)
    cdef Jet G
    cdef double[BLOCK] rising, rising_slope, rising_bend
    log_rising(y, alpha, rising, rising_slope, rising_bend)
    for i in range(BLOCK):
        mu = vector_exp(eta[i])
        G = damped_mean(eta[i], mu, alpha, log_alpha)  # log(1 + αμ)/α
        shrink = 1 / (1 + alpha * mu)
        m = 1 / (alpha + 1 / mu)  # μ/(1 + αμ), even if μ overflows
        loglik[i] = rising[i] + y[i] * eta[i] - extra[i]
        loglik[i] -= (1 + alpha * y[i]) * G.value
        slope[i] = y[i] * shrink - m  # ∂ℓ/∂η
        slope[BLOCK + i] = rising_slope[i] - y[i] * m - G.slope  # ∂ℓ/∂α
        curvature[i] = -m * shrink * (1 + alpha * y[i])
        curvature[2 * BLOCK + i] = -slope[i] * m
        curvature[3 * BLOCK + i] = rising_bend[i] + y[i] * m * m - G.bend


# The probability 1/(1 + e^−x), its complement, and the log of each.
ctypedef struct Odds:
    double p, q, log_p, log_q


cdef inline Odds from_log_odds(double x) noexcept nogil:
    cdef Odds it
    cdef double odds = vector_exp(-fabs(x)), likely = 1 / (1 + odds)
    it.p = likely if x > 0 else odds * likely
    it.q = odds * likely if x > 0 else likely
    it.log_p = (0 if x > 0 else x) - vector_log1p(odds)
    it.log_q = (-x if x > 0 else 0) - vector_log1p(odds)
    return it


cdef void zero_inflated(
    Py_ssize_t K, In eta, In y, In extra, Out loglik, Out slope, Out curvature
) noexcept nogil:
    cdef Py_ssize_t i
    cdef double rate, counted, r, s, if_zero
    cdef Odds sure, given_zero  # of a sure zero: before y is seen, and once it is 0
    for i in range(BLOCK):
        rate = vector_exp(eta[i])
        rate = DBL_MAX if rate > DBL_MAX else rate  # so that 0·λ is 0
        sure = from_log_odds(eta[BLOCK + i])
        given_zero = from_log_odds(eta[BLOCK + i] + rate)
        r = given_zero.p if y[i] == 0 else 0
        s = given_zero.q if y[i] == 0 else 1
        counted = y[i] * eta[i] - rate - extra[i] + sure.log_q
        # P(0) = π/r = (1 − π)e^−λ/s. Use the one with the larger divisor.
        if_zero = sure.log_p - given_zero.log_p if r > s else counted - given_zero.log_q
        loglik[i] = if_zero if y[i] == 0 else counted
        slope[i] = s * (y[i] - rate)  # ∂ℓ/∂η
        if_zero = -r * sure.q * vector_expm1(-rate)
        slope[BLOCK + i] = if_zero if y[i] == 0 else -sure.p  # ∂ℓ/∂γ = r − π
        curvature[i] = (r * s * rate - s) * rate
        curvature[2 * BLOCK + i] = r * s * rate
        curvature[3 * BLOCK + i] = r * s - sure.p * sure.q


cdef void weibull(
    Py_ssize_t K, In eta, In y, In extra, Out loglik, Out slope, Out curvature
) noexcept nogil:
    cdef Py_ssize_t i
    cdef double w, u, surplus, shape = eta[BLOCK]
    cdef double log_shape = vector_log(shape), inverse = 1 / shape
    for i in range(BLOCK):  # y is log t, and extra is the event
        w = y[i] - eta[i]
        u = vector_exp(shape * w)
        surplus = u - extra[i]
        loglik[i] = extra[i] * (log_shape + shape * w - y[i]) - u
        slope[i] = shape * surplus  # ∂ℓ/∂η
        slope[BLOCK + i] = extra[i] * inverse - w * surplus  # ∂ℓ/∂k
        curvature[i] = -shape * shape * u
        curvature[2 * BLOCK + i] = surplus + shape * w * u
        curvature[3 * BLOCK + i] = -extra[i] * inverse * inverse - w * w * u


# The log of a link's p and of its 1 − p, with their derivatives in η.
ctypedef struct Tails:
    Jet success, failure


cdef inline Tails logit_tails(double eta) noexcept nogil:
    cdef Tails it
    cdef Odds odds = from_log_odds(eta)
    it.success.value, it.success.slope = odds.log_p, odds.q
    it.failure.value, it.failure.slope = odds.log_q, -odds.p
    it.success.bend = it.failure.bend = -odds.p * odds.q
    return it


cdef inline Tails probit_tails(double eta) noexcept nogil:
    cdef Tails it
    cdef double t = fabs(eta), excess = normal_excess(t)
    cdef double hazard = t + excess  # φ(t)/Φ(−t)
    cdef double density = vector_exp(-0.5 * t * t) * (1 / SQRT_2PI)
    cdef double tail = density / hazard, ratio = density / (1 - tail)
    cdef double log_likely = vector_log1p(-tail), bend = -ratio * (ratio + t)
    cdef double log_tail = -0.5 * t * t - LOG_SQRT_2PI - vector_log1p(hazard - 1)
    it.success.value = log_likely if eta > 0 else log_tail
    it.failure.value = log_tail if eta > 0 else log_likely
    it.success.slope = ratio if eta > 0 else hazard
    it.failure.slope = -hazard if eta > 0 else -ratio
    it.success.bend = bend if eta > 0 else -hazard * excess
    it.failure.bend = -hazard * excess if eta > 0 else bend
    return it


cdef inline Tails cloglog_tails(double eta) noexcept nogil:
    cdef Tails it
    cdef double u = vector_exp(eta)
    it.failure.value = it.failure.slope = it.failure.bend = -u
    u = 1000.0 if u > 1000.0 else u  # beyond this, p is 1
    cdef double q = vector_exp(-u), s = u * u, ratio = u * q / (1 - q)  # λ
    # For a small u, p cancels. But log(p/u) and 1 − λ have series.
    cdef double log_share = 1. / 2880 - s * (1. / 181440 - s * (1. / 9676800))
    cdef double shortfall = 1. / 720 - s * (1. / 30240 - s * (1. / 1209600))
    log_share = s * (1. / 24 - s * log_share) - 0.5 * u
    shortfall = 0.5 * u - s * (1. / 12 - s * shortfall)
    it.success.value = eta + log_share if u < 0.1 else vector_log1p(-q)
    it.success.slope = 1 - shortfall if u < 0.1 else ratio
    it.success.bend = it.success.slope * ((shortfall if u < 0.1 else 1 - ratio) - u)
    return it


cdef inline void binomial_row(
    Tails it, Py_ssize_t i, In y, In extra, Out loglik, Out slope, Out curvature
) noexcept nogil:
    """`extra` holds the failures, log p̂, log q̂ and ℓ*. Here 0·∞ is 0."""
    cdef double s = y[i], f = extra[i]
    cdef double a = it.success.value - extra[BLOCK + i]
    cdef double b = it.failure.value - extra[2 * BLOCK + i]
    cdef double far = (s * a if s > 0 else 0) + (f * b if f > 0 else 0)
    cdef double near = -s * exp_gap_near_zero(a) - f * exp_gap_near_zero(b)
    cdef double furthest = fabs(a) if fabs(a) > fabs(b) else fabs(b)
    loglik[i] = extra[3 * BLOCK + i] + (near if furthest < 0.1 else far)
    slope[i] = s * it.success.slope + (f * it.failure.slope if f > 0 else 0)
    curvature[i] = s * it.success.bend + (f * it.failure.bend if f > 0 else 0)


cdef void binomial_logit(
    Py_ssize_t K, In eta, In y, In extra, Out loglik, Out slope, Out curvature
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(BLOCK):
        binomial_row(logit_tails(eta[i]), i, y, extra, loglik, slope, curvature)


cdef void binomial_probit(
    Py_ssize_t K, In eta, In y, In extra, Out loglik, Out slope, Out curvature
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(BLOCK):
        binomial_row(probit_tails(eta[i]), i, y, extra, loglik, slope, curvature)


cdef void binomial_cloglog(
    Py_ssize_t K, In eta, In y, In extra, Out loglik, Out slope, Out curvature
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(BLOCK):
        binomial_row(cloglog_tails(eta[i]), i, y, extra, loglik, slope, curvature)


cdef void gamma_log(
    Py_ssize_t K, In eta, In y, In extra, Out loglik, Out slope, Out curvature
) noexcept nogil:
    cdef Py_ssize_t i
    cdef double w, ratio, gap, excess, shape = eta[BLOCK]
    cdef Jet c = gamma_constant(shape)
    for i in range(BLOCK):  # y is log y
        w = y[i] - eta[i]
        ratio = vector_exp(w)  # y/μ
        gap = exp_gap_near_zero(w) if fabs(w) < 0.1 else (ratio - 1) - w
        excess = gap + w if fabs(w) < 0.1 else ratio - 1
        loglik[i] = c.value - shape * gap - y[i]
        slope[i] = shape * excess  # ∂ℓ/∂η
        slope[BLOCK + i] = c.slope - gap  # ∂ℓ/∂k
        curvature[i] = -shape * ratio
        curvature[2 * BLOCK + i] = excess
        curvature[3 * BLOCK + i] = c.bend


cdef void multinomial(
    Py_ssize_t K, In eta, In y, In extra, Out loglik, Out slope, Out curvature
) noexcept nogil:
    # The loop over classes goes outside, so that the one over rows still vectorises.
    cdef Py_ssize_t i, a, b, at
    cdef double p, q
    cdef double[BLOCK] top, rest, ties, share
    for i in range(BLOCK):
        top[i] = loglik[i] = 0  # the base class has η = 0
    for a in range(K):
        for i in range(BLOCK):
            at = a * BLOCK + i
            top[i] = eta[at] if eta[at] > top[i] else top[i]
            loglik[i] = eta[at] if y[i] == <double> (a + 1) else loglik[i]

    # Σ e^(η − top) = 1 + rest. Keeping the top's 1 apart keeps the digits of 1 − p.
    for i in range(BLOCK):
        rest[i] = vector_exp(-top[i]) if top[i] > 0 else 0
        ties[i] = -1.0 if top[i] > 0 else 0.0
    for a in range(K):
        for i in range(BLOCK):
            at = a * BLOCK + i
            slope[at] = vector_exp(eta[at] - top[i])  # kept here until it becomes p
            rest[i] += 0 if eta[at] == top[i] else slope[at]
            ties[i] += 1.0 if eta[at] == top[i] else 0.0
    for i in range(BLOCK):
        rest[i] += ties[i]
        share[i] = 1 / (1 + rest[i])
        loglik[i] = (loglik[i] - top[i]) - vector_log1p(rest[i])  # ℓ = log p_y

    for a in range(K - 1, -1, -1):  # downward, while the lower classes' powers remain
        for b in range(a):
            for i in range(BLOCK):  # ∂²ℓ/∂ηₐ∂η_b = pₐp_b
                curvature[(a * K + b) * BLOCK + i] = (
                    slope[a * BLOCK + i] * slope[b * BLOCK + i] * share[i] * share[i]
                )
        for i in range(BLOCK):
            at = a * BLOCK + i
            p = slope[at] * share[i]
            q = rest[i] * share[i] if eta[at] == top[i] else 1 - p
            curvature[(a * K + a) * BLOCK + i] = -p * q
            slope[at] = q if y[i] == <double> (a + 1) else -p  # [y = a] − pₐ


cdef RowTerms row_terms_named(str name, Py_ssize_t K) except NULL:
    if name == "logistic" and K == 1:
        return logistic
    if name == "squares" and K == 1:
        return squares
    if name == "normal" and K == 2:
        return normal
    if name == "probit" and K == 1:
        return probit
    if name == "poisson" and K == 1:
        return poisson
    if name == "negative_binomial" and K == 2:
        return negative_binomial
    if name == "zero_inflated" and K == 2:
        return zero_inflated
    if name == "weibull" and K == 2:
        return weibull
    if name == "binomial_logit" and K == 1:
        return binomial_logit
    if name == "binomial_probit" and K == 1:
        return binomial_probit
    if name == "binomial_cloglog" and K == 1:
        return binomial_cloglog
    if name == "gamma" and K == 2:
        return gamma_log
    if name == "multinomial" and K >= 2:
        return multinomial
    raise ValueError(f"there is no kernel {name!r} with {K} linear predictors")
