// vadd with a merge into .h1 takes the result's high half, and not its low one.
// nvcc -arch=sm_90 merge_into_high_half.cu && ./a.out
#include <cstdio>

extern "C" __global__ void k(unsigned* v) {
  asm("vadd.u32.u32.u32 %0.h1, %1, %2, %3;" : "=r"(v[0]) : "r"(v[0]), "r"(v[1]), "r"(v[2]));
}

int main() {
  const unsigned expected = 0x00033344;
  unsigned values[3] = {1, 2, 0x11223344};
  unsigned* on_gpu;
  cudaMalloc(&on_gpu, sizeof values);
  cudaMemcpy(on_gpu, values, sizeof values, cudaMemcpyHostToDevice);
  k<<<1, 1>>>(on_gpu);
  if (cudaMemcpy(values, on_gpu, sizeof values, cudaMemcpyDeviceToHost) != cudaSuccess) return puts("did not run"), 2;
  printf("expected 0x%08x, got 0x%08x\n", expected, values[0]);
  return values[0] != expected;
}
