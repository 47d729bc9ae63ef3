struct S1 { signed char m0; };
extern "C" __global__ void k(const S1* g0, const bool* in_bool, unsigned* out) {
  S1 v0 = g0[0];
  out[0] = (unsigned)(bool)__isShared(in_bool[0] ? &v0.m0 : &g0[0].m0);
}
