// A whole program around a kernel that ptxas 13.0 gets wrong for sm_90.
#include <cstdio>

#include "../known-bugs/min3_negated.cu"

int main() {
  static unsigned in[4096], out[4096];
  const unsigned boundaries[] = {0, 1, 0x7fffffffu, 0x80000000u, 0x80000001u, 0xffffffffu, 0x80u, 0xffff0000u};
  unsigned state = 1;
  for (unsigned& word : in) {
    state = state * 1664525u + 1013904223u;
    word = state >> 31 ? boundaries[state >> 24 & 7] : state * 2654435761u;
  }
  unsigned *gpu_in, *gpu_out;
  cudaMalloc(&gpu_in, sizeof in);
  cudaMalloc(&gpu_out, sizeof out);
  cudaMemcpy(gpu_in, in, sizeof in, cudaMemcpyHostToDevice);
  k<<<2, 64>>>(gpu_in, gpu_out);
  cudaMemcpy(out, gpu_out, sizeof out, cudaMemcpyDeviceToHost);
  for (int i = 0; i < 4096; ++i) printf("out[%d] = %08x\n", i, out[i]);
}
