__device__ int down_(int n) {
  if (n <= 0) return 0;
  return n ^ down_(n >> 1);
}
__device__ int kernel_(int lambda_) {
  for (lambda_ = 0; lambda_ < 2; ++lambda_) {
    for (int skip_ = lambda_; skip_ < 2; ++skip_) {
    }
  }
  return lambda_;
}
extern "C" __global__ void __launch_bounds__(64, 2) k(const int* in, int* out) {
  unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  in += thread * 2; out += thread;
  int i, j, n;
  int v = in[0];
  i = 0;
  #pragma unroll
  while (i < 4 && (v < 9)) {
    j = 8;
    #pragma unroll 1
    do {
      switch ((signed char)v) {
        case -128:
          goto next1;
        default:
          continue;
        case 1:
        case 2:
          break;
        case 3:
          goto done2;
        case 4:;
      }
      if (v == 1) {
        goto done1;
      } else if (v == 2) {
        v = ((v < j) ? down_ : kernel_)(v);
      } else {
        __syncwarp(0xffffffffu);
      }
    } while ((j -= 2) > i);
  done2:;
  next1:;
    ++i;
  }
done1:;
  [&] {
    n = 3;
    if (v < 0) goto entry3;
  loop3:
    #pragma unroll 2
    for (int inf_ = 0; inf_ < 2; ++inf_) {
      goto next3;
    }
    return;
  entry3:
    #pragma unroll
    for (int inf_ = 0; inf_ < 2; ++inf_) {
      goto done3;
    }
  next3:
    if (--n, n > ((n < v) ? 0 : 1)) goto loop3;
  done3:;
  }();
  if (true) goto done4;
  switch ((unsigned long long)v) {
  }
  return;
done4:;
  n = 0;
loop5:
  if (++n < 2) goto loop5;
  __syncthreads();
  out[0] = true ? (false ? j : v) : (-0x7fffffff - 1);
}
