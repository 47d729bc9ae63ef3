// Lets clang_delta, which takes only plain C++, parse most of a CUDA source. No compiler under test sees it.
#define __global__
#define __device__
#define __host__
#define __shared__
#define __constant__
#define __managed__
#define __grid_constant__
#define __noinline__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#define __maxnreg__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

typedef decltype(sizeof 0) size_t;

#define WARPDIFF_VECTORS(name, T) \
  struct name##2 { T x, y; };     \
  struct name##3 { T x, y, z; };  \
  struct name##4 { T x, y, z, w; };
WARPDIFF_VECTORS(char, signed char) WARPDIFF_VECTORS(uchar, unsigned char)
WARPDIFF_VECTORS(short, short) WARPDIFF_VECTORS(ushort, unsigned short)
WARPDIFF_VECTORS(int, int) WARPDIFF_VECTORS(uint, unsigned)
WARPDIFF_VECTORS(longlong, long long) WARPDIFF_VECTORS(ulonglong, unsigned long long)
WARPDIFF_VECTORS(float, float) WARPDIFF_VECTORS(double, double)

struct dim3 {
  dim3(unsigned = 1, unsigned = 1, unsigned = 1);
  unsigned x, y, z;
};
extern const uint3 threadIdx, blockIdx;
extern const dim3 blockDim, gridDim;
extern const int warpSize;

void __syncthreads();
void __syncwarp(unsigned = 0);
template <class T, class U> T min(T, U);
template <class T, class U> T max(T, U);
template <class T, class U> T atomicAdd(T*, U);
