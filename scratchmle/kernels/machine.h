/* The few things about the CPU that Cython has no words for. */
#include <float.h>
#include <stdint.h>
#include <string.h>
#if defined(__AVX2__)
#  include <immintrin.h>
#endif

/* vector_math.pxi rounds x by (x + big) - big. That fails if the compiler may regroup
   sums, or keeps extra bits as the x87 does: exp(1) would be 2. meson.build overrides
   such flags for GCC and Clang, and this stops any other build. */
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || __FINITE_MATH_ONLY__ || \
    defined(_M_FP_FAST)
#  error "The kernels need IEEE arithmetic. Remove -ffast-math, -Ofast or the like from CFLAGS."
#elif FLT_EVAL_METHOD == 2 || FLT_EVAL_METHOD < 0
#  error "The kernels need doubles rounded to 64 bits. On x86, add -msse2 -mfpmath=sse to CFLAGS."
#endif

/* `lanes` is as many doubles as one vector register holds; + and * act on all of
   them at once. A compiler without vector types gets one lane, and the same sums. */
#if defined(__GNUC__)
#  if defined(__AVX512F__)
#    define LANES 8
#  elif defined(__AVX2__)
#    define LANES 4
#  else
#    define LANES 2
#  endif
typedef double lanes __attribute__((vector_size(8 * LANES), aligned(8), may_alias));
#  define prefetch(address) __builtin_prefetch(address)
#else
#  define LANES 1
typedef double lanes;
#  define prefetch(address) ((void)0)
#endif

/* Cython writes `cdef inline` as CYTHON_INLINE. Force that for our functions only: some
   of Cython's helpers call themselves, and GCC would stop with an error. Two meanings
   of FORCED go on a stack, and each of the marks in machine.pxi takes one off. */
#if defined(__GNUC__)
#  undef CYTHON_INLINE
#  define CYTHON_INLINE inline __attribute__((unused, FORCED))
#  define FORCED
#  pragma push_macro("FORCED")
#  undef FORCED
#  define FORCED always_inline
#  pragma push_macro("FORCED")
#  undef FORCED
#  define FORCED
#  define start_forcing_inline() _Pragma("pop_macro(\"FORCED\")")
#  define stop_forcing_inline() _Pragma("pop_macro(\"FORCED\")")
#else
#  define start_forcing_inline()
#  define stop_forcing_inline()
#endif

static const lanes zeros = {0};

/* The sum of a register's lanes, by folding it in half again and again. */
static inline double add_lanes(lanes v) {
#if LANES == 8
    return _mm512_reduce_add_pd(v);
#elif LANES == 4
    __m128d half = _mm256_castpd256_pd128(v) + _mm256_extractf128_pd(v, 1);
    return half[0] + half[1];
#elif LANES == 2
    return v[0] + v[1];
#else
    return v;
#endif
}

/* Read a vector once. On x86, GCC would read it from memory again at every use; the
   empty instruction claims to change it, so it has to stay in its register. */
static inline lanes load_once(const lanes *address) {
    lanes v = *address;
#if LANES >= 4
    __asm__("" : "+v"(v));
#endif
    return v;
}

/* meson.build defines AVX_BUILDS where it makes them. No CPU can run a missing one. */
#if defined(AVX_BUILDS)
#  define can_run_avx2() \
     (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#  define can_run_avx512() \
     (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") && \
      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"))
#else
#  define can_run_avx2() 0
#  define can_run_avx512() 0
#endif

/* The same 64 bits, read as the other type. These compile to no instruction. */
static inline uint64_t to_bits(double x) { uint64_t b; memcpy(&b, &x, 8); return b; }
static inline double from_bits(uint64_t b) { double x; memcpy(&x, &b, 8); return x; }
