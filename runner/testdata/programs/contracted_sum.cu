// A sum of products, which rounds otherwise when each product is fused with its addition. Threads print in any order.
#include <cstdio>

__global__ void dot(float step, int count) {
  const float scale = 1.0f / (threadIdx.x + 3);
  float term = 1.0f, sum = 0.0f;
  for (int i = 0; i < count; ++i) {
    term = step - term;
    sum += term * scale;
    term += step;
  }
  printf("thread %u: %a\n", threadIdx.x, sum);
}

int main() {
  dot<<<1, 128>>>(0.37f, 100);
  return cudaDeviceSynchronize() != cudaSuccess;
}
