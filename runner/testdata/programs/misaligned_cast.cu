// An int4 must lie on a multiple of 16 bytes. The program checks no error, so every build prints the same.
#include <cstdio>

__global__ void sum_four(const int* in, int* out) {
  const int4 four = *reinterpret_cast<const int4*>(in + 1);
  *out = four.x + four.y + four.z + four.w;
}

int main() {
  const int in[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  int sum = 0;
  int *gpu_in, *gpu_sum;
  cudaMalloc(&gpu_in, sizeof in);
  cudaMalloc(&gpu_sum, sizeof sum);
  cudaMemcpy(gpu_in, in, sizeof in, cudaMemcpyHostToDevice);
  sum_four<<<1, 1>>>(gpu_in, gpu_sum);
  cudaMemcpy(&sum, gpu_sum, sizeof sum, cudaMemcpyDeviceToHost);
  printf("sum %d\n", sum);
}
