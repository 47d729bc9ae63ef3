// setup.sh compiles this to learn whether a toolkit is installed.
extern "C" __global__ void k(const unsigned* in, unsigned* out) {}
