// Enough of CUDA to run blocks of one thread on the host. Written from NVIDIA's descriptions of the functions, and
// sharing nothing with the operation table that it is compared with.
// clang-format off
#pragma once

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define __global__
#define __device__
#define __constant__
#define __shared__ thread_local  // Static inside a function too, and allowed after `extern`.
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __maxnreg__(...)

using i32 = int;
using u32 = unsigned;
using i64 = long long;
using u64 = unsigned long long;

#define VECTORS(name, T)                                          \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };              \
  struct name##3 { T x, y, z; };                                  \
  struct alignas(sizeof(T) < 8 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };
VECTORS(char, signed char)
VECTORS(uchar, unsigned char)
VECTORS(short, short)
VECTORS(ushort, unsigned short)
VECTORS(int, i32)
VECTORS(uint, u32)
VECTORS(longlong, i64)
VECTORS(ulonglong, u64)
VECTORS(float, float)
VECTORS(double, double)

uint3 threadIdx = {0, 0, 0}, blockIdx = {0, 0, 0}, blockDim = {1, 1, 1};

void __syncthreads() {}
int __syncthreads_count(int vote) { return vote != 0; }
int __syncthreads_and(int vote) { return vote != 0; }
int __syncthreads_or(int vote) { return vote != 0; }

#define INTEGER_FUNCTIONS(T)                                                             \
  T min(T a, T b) { return a < b ? a : b; }                                              \
  T max(T a, T b) { return a > b ? a : b; }                                              \
  T atomicExch(T* at, T x) { T old = *at; *at = x; return old; }                         \
  T atomicAdd(T* at, T x) { return atomicExch(at, T(u64(*at) + u64(x))); }               \
  T atomicSub(T* at, T x) { return atomicExch(at, T(u64(*at) - u64(x))); }               \
  T atomicMin(T* at, T x) { return atomicExch(at, min(*at, x)); }                        \
  T atomicMax(T* at, T x) { return atomicExch(at, max(*at, x)); }                        \
  T atomicAnd(T* at, T x) { return atomicExch(at, *at & x); }                            \
  T atomicOr(T* at, T x) { return atomicExch(at, *at | x); }                             \
  T atomicXor(T* at, T x) { return atomicExch(at, *at ^ x); }                            \
  T atomicCAS(T* at, T expected, T x) { return atomicExch(at, *at == expected ? x : *at); }
INTEGER_FUNCTIONS(i32)
INTEGER_FUNCTIONS(u32)
INTEGER_FUNCTIONS(i64)
INTEGER_FUNCTIONS(u64)
u32 atomicInc(u32* at, u32 limit) { return atomicExch(at, *at >= limit ? 0 : *at + 1); }
u32 atomicDec(u32* at, u32 limit) { return atomicExch(at, *at == 0 || *at > limit ? limit : *at - 1); }

u32 __float_as_uint(float x) { return __builtin_bit_cast(u32, x); }
i32 __float_as_int(float x) { return __builtin_bit_cast(i32, x); }
float __uint_as_float(u32 x) { return __builtin_bit_cast(float, x); }
i64 __double_as_longlong(double x) { return __builtin_bit_cast(i64, x); }
double __longlong_as_double(i64 x) { return __builtin_bit_cast(double, x); }
u64 joined(u32 high, u32 low) { return u64(high) << 32 | low; }
double __hiloint2double(i32 high, i32 low) { return __longlong_as_double(joined(high, low)); }
float __saturatef(float x) { return x > 1 ? 1 : x > 0 ? x : 0; }

// The host's give NaN for a signalling NaN, where the GPU gives the other operand.
#define fminf lesser<float>
#define fmin lesser<double>
#define fmaxf greater<float>
#define fmax greater<double>
template <typename T> T lesser(T a, T b) { return a < b || b != b ? a : b; }
template <typename T> T greater(T a, T b) { return a > b || b != b ? a : b; }

i32 __mulhi(i32 a, i32 b) { return i64(a) * b >> 32; }
u32 __umulhi(u32 a, u32 b) { return u64(a) * b >> 32; }
i64 __mul64hi(i64 a, i64 b) { return __int128(a) * b >> 64; }
u64 __umul64hi(u64 a, u64 b) { return (unsigned __int128)a * b >> 64; }
i32 __mul24(i32 a, i32 b) { return i64(i32(u32(a) << 8) >> 8) * (i32(u32(b) << 8) >> 8); }
u32 __umul24(u32 a, u32 b) { return (a & 0xffffff) * (b & 0xffffff); }

i32 __popc(u32 x) { return __builtin_popcount(x); }
i32 __popcll(u64 x) { return __builtin_popcountll(x); }
i32 __clz(i32 x) { return x == 0 ? 32 : __builtin_clz(x); }
i32 __clzll(i64 x) { return x == 0 ? 64 : __builtin_clzll(x); }
i32 __ffs(i32 x) { return __builtin_ffs(x); }
i32 __ffsll(i64 x) { return __builtin_ffsll(x); }
u64 __brevll(u64 x) {
  u64 result = 0;
  for (int bit = 0; bit < 64; ++bit) result = result << 1 | (x >> bit & 1);
  return result;
}
u32 __brev(u32 x) { return __brevll(x) >> 32; }
unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
u32 __nv_bswap32(u32 x) { return __builtin_bswap32(x); }
u64 __nv_bswap64(u64 x) { return __builtin_bswap64(x); }
u32 __byte_perm(u32 low, u32 high, u32 selectors) {
  u32 result = 0;
  for (int byte = 3; byte >= 0; --byte) {
    result = result << 8 | (joined(high, low) >> 8 * (selectors >> 4 * byte & 7) & 0xff);
  }
  return result;
}
u32 __funnelshift_lc(u32 low, u32 high, u32 count) { return joined(high, low) << min(count, 32u) >> 32; }
u32 __funnelshift_rc(u32 low, u32 high, u32 count) { return joined(high, low) >> min(count, 32u); }
u32 __funnelshift_l(u32 low, u32 high, u32 count) { return __funnelshift_lc(low, high, count % 32); }
u32 __funnelshift_r(u32 low, u32 high, u32 count) { return __funnelshift_rc(low, high, count % 32); }
i32 __hadd(i32 a, i32 b) { return (i64(a) + b) >> 1; }
u32 __uhadd(u32 a, u32 b) { return (u64(a) + b) >> 1; }
i32 __rhadd(i32 a, i32 b) { return (i64(a) + b + 1) >> 1; }
u32 __urhadd(u32 a, u32 b) { return (u64(a) + b + 1) >> 1; }
u32 __sad(i32 a, i32 b, u32 sum) { return llabs(i64(a) - b) + sum; }
u32 __usad(u32 a, u32 b, u32 sum) { return llabs(i64(a) - b) + sum; }
u32 __fns(u32 mask, u32 base, i32 offset) {
  if (offset == 0) return mask >> base & 1 ? base : ~0u;
  for (u32 bit = base, left = abs(offset); bit < 32; bit += offset > 0 ? 1 : ~0u) {
    if (mask >> bit & 1 && --left == 0) return bit;
  }
  return ~0u;
}

// Part number `index` of `bits` bits, with the sign of T.
template <typename T> i64 part(T word, int bits, int index) { return T(u32(word) << (32 - bits * (index + 1))) >> (32 - bits); }
template <typename T> T dot(T a, int bits, T b, int first_byte, T sum) {
  for (int index = 0; index < 32 / bits; ++index) sum = T(sum + part(a, bits, index) * part(b, 8, first_byte + index));
  return sum;
}
template <typename T> T __dp4a(T a, T b, T sum) { return dot(a, 8, b, 0, sum); }
template <typename T> T __dp2a_lo(T a, T b, T sum) { return dot(a, 16, b, 0, sum); }
template <typename T> T __dp2a_hi(T a, T b, T sum) { return dot(a, 16, b, 2, sum); }

// A kernel's argument, which becomes whatever the parameter needs.
struct HostBytes {
  HostBytes(size_t size, const char* hex) : size(size), bytes((unsigned char*)aligned_alloc(256, (size + 256) & ~255)) {
    memset(bytes, 0, size);
    for (size_t at = 0; hex[2 * at] != 0; ++at) bytes[at] = digit(hex[2 * at]) << 4 | digit(hex[2 * at + 1]);
  }
  static int digit(char letter) { return letter <= '9' ? letter - '0' : letter - 'a' + 10; }
  void print() const {
    for (size_t at = 0; at < size; ++at) printf("%02x", bytes[at]);
    printf(" ");
  }
  size_t size;
  unsigned char* bytes;
};
struct AsPointer {
  const HostBytes& source;
  template <typename T> operator T*() const { return (T*)source.bytes; }
};
struct AsValue {
  const HostBytes& source;
  template <typename T> operator T() const { return *(T*)source.bytes; }
};
