// The barrier between the write and the read is missing.
#include <cstdio>

__global__ void reverse(int* out) {
  __shared__ int cells[128];
  cells[threadIdx.x] = threadIdx.x;
  out[threadIdx.x] = cells[127 - threadIdx.x];
}

int main() {
  int out[128];
  int* gpu_out;
  cudaMalloc(&gpu_out, sizeof out);
  reverse<<<1, 128>>>(gpu_out);
  cudaMemcpy(out, gpu_out, sizeof out, cudaMemcpyDeviceToHost);
  printf("first %d, last %d\n", out[0], out[127]);
}
