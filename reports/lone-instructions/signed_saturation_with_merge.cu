// vadd with a signed .sat and a merge turns a negative result into the maximum.
// nvcc -arch=sm_90 signed_saturation_with_merge.cu && ./a.out
#include <cstdio>

extern "C" __global__ void k(unsigned* v) {
  asm("vadd.s32.s32.s32.sat %0.b0, %1, %2, %3;" : "=r"(v[0]) : "r"(v[0]), "r"(v[1]), "r"(v[2]));
}

int main() {
  const unsigned expected = 0x112233ff;
  unsigned values[3] = {0xfffffffe, 1, 0x11223344};
  unsigned* on_gpu;
  cudaMalloc(&on_gpu, sizeof values);
  cudaMemcpy(on_gpu, values, sizeof values, cudaMemcpyHostToDevice);
  k<<<1, 1>>>(on_gpu);
  if (cudaMemcpy(values, on_gpu, sizeof values, cudaMemcpyDeviceToHost) != cudaSuccess) return puts("did not run"), 2;
  printf("expected 0x%08x, got 0x%08x\n", expected, values[0]);
  return values[0] != expected;
}
