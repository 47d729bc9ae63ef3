// vadd with .sat does not clamp an unsigned sum that overflows.
// nvcc -arch=sm_90 unsigned_saturation.cu && ./a.out
#include <cstdio>

extern "C" __global__ void k(unsigned* v) {
  asm("vadd.u32.u32.u32.sat %0, %1, %2;" : "=r"(v[0]) : "r"(v[0]), "r"(v[1]));
}

int main() {
  const unsigned expected = 0xffffffff;
  unsigned values[3] = {0xffffffff, 2, 0};
  unsigned* on_gpu;
  cudaMalloc(&on_gpu, sizeof values);
  cudaMemcpy(on_gpu, values, sizeof values, cudaMemcpyHostToDevice);
  k<<<1, 1>>>(on_gpu);
  if (cudaMemcpy(values, on_gpu, sizeof values, cudaMemcpyDeviceToHost) != cudaSuccess) return puts("did not run"), 2;
  printf("expected 0x%08x, got 0x%08x\n", expected, values[0]);
  return values[0] != expected;
}
