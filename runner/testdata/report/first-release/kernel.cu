__device__ __forceinline__ unsigned vibmax_s16x2(unsigned a, unsigned b) {
  bool high, low;
  unsigned winner = __vibmax_s16x2(a, b, &high, &low);
  return winner ^ (high << 16 | low);
}
extern "C" __global__ void k(const unsigned* in, unsigned* out) {
  out[0] = vibmax_s16x2(0u, in[0]);
}
// warpdiff launch: --grid 1 --block 1,1,1 --arg in:u32:1=0x1 --arg inout:u32:1=0
