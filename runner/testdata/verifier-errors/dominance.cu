extern "C" __global__ void k(const unsigned* g0, const unsigned* in, unsigned* out) {
  unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  in += thread * 3; out += thread * 2;
  int v1;
  unsigned v0 = in[0];
  v1 = 0;
  if (v0 == in[1]) goto entry1;
loop1:
  v0 = g0[blockIdx.x];
entry1:
  if ((bool)g0[blockIdx.x]) out[0] = in[2];
  if (++v1 < 2) goto loop1;
  v0 = g0[blockIdx.x] + v0;
  out[1] = v0;
}
