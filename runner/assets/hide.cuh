// warpdiff_hide(x) is x, but the compiler cannot know that of a number in device code.
#if defined(__CUDACC__) && !defined(WARPDIFF_HIDE)
#define WARPDIFF_HIDE __host__ __device__ __forceinline__

static __constant__ unsigned warpdiff_identity = 0x3210;

WARPDIFF_HIDE unsigned warpdiff_hide_word(unsigned word) {
#ifdef __CUDA_ARCH__
  word = __byte_perm(word, 0, warpdiff_identity);
#endif
  return word;
}

template <class T> WARPDIFF_HIDE T warpdiff_hide_number(T value) {
  if (sizeof(T) <= 4) return (T)warpdiff_hide_word((unsigned)value);
  const unsigned long long bits = value;
  return (T)((unsigned long long)warpdiff_hide_word(bits >> 32) << 32 | warpdiff_hide_word((unsigned)bits));
}

#ifdef __CUDA_ARCH__
template <> WARPDIFF_HIDE float warpdiff_hide_number(float value) {
  return __uint_as_float(warpdiff_hide_word(__float_as_uint(value)));
}
template <> WARPDIFF_HIDE double warpdiff_hide_number(double value) {
  return __longlong_as_double(warpdiff_hide_number(__double_as_longlong(value)));
}
#define WARPDIFF_HIDDEN(value) (__builtin_is_constant_evaluated() ? value : warpdiff_hide_number(value))
#else
#define WARPDIFF_HIDDEN(value) value
#endif

template <class T> WARPDIFF_HIDE constexpr T&& warpdiff_hide(T&& other) { return static_cast<T&&>(other); }

#define WARPDIFF_FOR(T) WARPDIFF_HIDE constexpr T warpdiff_hide(T value) { return WARPDIFF_HIDDEN(value); }
WARPDIFF_FOR(bool) WARPDIFF_FOR(char) WARPDIFF_FOR(signed char) WARPDIFF_FOR(unsigned char)
WARPDIFF_FOR(short) WARPDIFF_FOR(unsigned short) WARPDIFF_FOR(int) WARPDIFF_FOR(unsigned)
WARPDIFF_FOR(long) WARPDIFF_FOR(unsigned long) WARPDIFF_FOR(long long) WARPDIFF_FOR(unsigned long long)
WARPDIFF_FOR(float) WARPDIFF_FOR(double)
#endif
