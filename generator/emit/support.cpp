#include "generator/emit/support.h"

#include <array>

namespace warpdiff::emitter {
namespace {

struct Support {
  std::string_view name;  // Code that holds this needs it.
  std::string_view text;
};

constexpr auto kIncludes = std::to_array<Support>({
    {"cooperative_groups::", "cooperative_groups.h"},
    {"cooperative_groups::reduce", "cooperative_groups/reduce.h"},
    {"cuda::atomic_ref", "cuda/atomic"},
    {"cuda::barrier", "cuda/barrier"},
    {"cuda::make_pipeline", "cuda/pipeline"},
    {"cuda::std::array", "cuda/std/array"},
    {"cuda::std::tuple", "cuda/std/tuple"},
    {"cuda::std::popcount", "cuda/std/bit"},
    {"cuda::std::countl_zero", "cuda/std/bit"},
    {"__half", "cuda_fp16.h"},
    {"__nv_bfloat16", "cuda_bf16.h"},
    {"cub::WarpReduce", "cub/warp/warp_reduce.cuh"},
    {"cub::BlockScan", "cub/block/block_scan.cuh"},
});

// None uses another, so that a reduced kernel holds only what it names.
constexpr auto kTemplates = std::to_array<Support>({
    {"cpp::Empty", "template <int> struct Empty {};\n"},
    {"cpp::Pointing", "template <auto M> struct Pointing { decltype(M) member = M; };\n"},
    {"cpp::Virtual", R"(template <auto F, bool Diverges, class = decltype(F)> struct Virtual;
template <auto F, bool Diverges, class R, class... P> struct Virtual<F, Diverges, R (*)(P...)> {
  struct Interface { __device__ virtual R run(P...) const = 0; };
  struct Other { __device__ virtual int tag() const { return 1; } };
  struct First : Interface { __device__ R run(P... p) const override { return F(p...); } };
  struct Second final : Other, virtual Interface { __device__ R run(P... p) const override { return F(p...); } };
  static __device__ R call(P... p) {
    First first;
    Second second;
    const Interface* objects[] = {&first, &second};
    return objects[(Diverges ? threadIdx.x : blockIdx.x) & 1]->run(p...);
  }
};
)"},
    {"cpp::Method", R"(template <auto F, class = decltype(F)> struct Method;
template <auto F, class R, class... P> struct Method<F, R (*)(P...)> {
  struct Padding { int unused = 0; };
  struct Base { int offset = 0; __device__ R operator()(P... p) const { return F(p...); } };
  struct Derived : Padding, Base { __device__ R own(P... p) const { return F(p...); } };
  static __device__ R call(P... p) {
    R (Derived::*method)(P...) const = &Base::operator();
    if (blockIdx.x & 2) method = &Derived::own;
    return (Derived().*method)(p...);
  }
};
)"},
    {"cpp::Packed", R"(template <class... P> struct Pack {
  template <class F, class... A> __device__ decltype(auto) apply(F f, A&... a) { return f(a...); }
};
template <class H, class... T> struct Pack<H, T...> : Pack<T...> {
  H head;
  __device__ Pack(H head, T... tail) : Pack<T...>{tail...}, head(head) {}
  template <class F, class... A> __device__ decltype(auto) apply(F f, A&... a) { return Pack<T...>::apply(f, a..., head); }
};
template <auto F, class = decltype(F)> struct Packed;
template <auto F, class R, class... P> struct Packed<F, R (*)(P...)> {
  static __device__ R call(P... p) { return Pack<P...>{p...}.apply([](auto&... a) -> R { return F(a...); }); }
};
)"},
    {"cpp::Boxed", R"(template <class... P> struct Box { char end; };
template <class H, class... T> struct Box<H, T...> { H head; Box<T...> rest; };
template <class> constexpr bool is_void = false;
template <> constexpr bool is_void<void> = true;
template <auto F, class = decltype(F)> struct Boxed;
template <auto F, class R, class... P> struct Boxed<F, R (*)(P...)> {
  template <class B, class... A> static __device__ R open(B& box, A&... a) {
    if constexpr (sizeof...(A) == sizeof...(P)) return F(a...); else return open(box.rest, a..., box.head);
  }
  static __device__ __noinline__ auto run(Box<P...> box) {
    if constexpr (is_void<R>) open(box); else return Box<char, R>{1, {open(box)}};
  }
  static __device__ R call(P... p) { if constexpr (is_void<R>) run({p...}); else return run({p...}).rest.head; }
};
)"},
    {"cpp::Tupled", R"(template <auto F, class = decltype(F)> struct Tupled;
template <auto F, class R, class... P> struct Tupled<F, R (*)(P...)> {
  static __device__ R call(P... p) {
    cuda::std::tuple<P...> arguments(p...);
    return cuda::std::apply([](auto&... a) -> R { return F(a...); }, arguments);
  }
};
)"},
    {"cpp::Number", R"(template <class T> struct Number {
  T value;
  __device__ Number& operator+=(const Number& other) { value += other.value; return *this; }
  friend __device__ Number operator+(Number a, const Number& b) { return a += b; }
  friend __device__ Number operator-(const Number& a, Number b) { return {a.value - b.value}; }
  __device__ Number operator*(Number other) const { return {value * other.value}; }
  __device__ explicit operator T() const { return value; }
};
)"},
    {"cpp::Owned", R"(template <class T> struct Owned {
  T value;
  T* self = &value;
  __device__ explicit Owned(T value) : value(value) {}
  __device__ Owned(Owned&& other) : value(*other.self) { other.self = nullptr; }
  __device__ ~Owned() { if (self) *self = T(); }
  static __device__ __noinline__ Owned pass(Owned owned) { return owned; }
  static __device__ T moved(T value) {
    struct Heir : Owned { using Owned::Owned; };
    return *pass(Heir(value)).self;
  }
};
)"},
    {"cpp::all_xor", "template <class... T> __device__ auto all_xor(T... x) { return (x ^ ...); }\n"},
    {"cpp::all_and", R"(template <class H, class... T> __device__ H all_and(const H& h, T... x) {
  const H terms[] = {h, x...};
  return [terms, all = ~H()]() mutable { for (H term : terms) all &= term; return all; }() & (... & x);
}
)"},
    {"cpp::all_or",
     "template <class H, class... T> __device__ H all_or(H h, T&&... x) { ((h |= x), ...); return h; }\n"},
    {"cpp::rebuilt", R"(template <class T, T N> __device__ constexpr T rebuilt() {
  if constexpr (N < 16) return N; else return rebuilt<T, N / 16>() * 16 + N % 16;
}
)"},
    {"cpp::Bound", "template <class T> struct Bound { T value; T& place; };\n"},
    {"cpp::Range", R"(template <class Test> struct Range {
  struct Iterator {
    int at, step;
    __device__ int operator*() const { return at; }
    __device__ void operator++() { at += step; }
    __device__ bool operator!=(const Test& test) const { return test(at); }
  };
  Iterator first;
  Test test;
  __device__ Range(int start, int step, Test test) : first{start, step}, test(test) {}
  __device__ Iterator begin() const { return first; }
  __device__ Test end() const { return test; }
};
)"},
    {"cpp::unrolled", R"(template <int N> struct Trip { static constexpr int value = N; };
template <int At, int Step, int Trips, class F> __device__ void unrolled(F&& body) {
  body(Trip<At>());
  if constexpr (Trips > 1) unrolled<At + Step, Step, Trips - 1>(body);
}
)"},
    {"cpp::Enum", "template <class T> struct Enum { enum class Type : T {}; };\n"},
    {"cpp::Halves", R"(template <class T> struct Halves {
  T parts[2];
  __device__ consteval Halves(T value) : parts{T(value & 0xff), T(value & ~T(0xff))} {}
};
template <Halves H> __device__ auto joined() {
  static constexpr auto copy = H;
  const auto& [low, high] = copy.parts;
  return low | high;
}
)"},
    {"cpp::block_barrier", R"(inline __device__ cuda::barrier<cuda::thread_scope_block>& block_barrier() {
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  return barrier;
}
)"},
    {"cpp::copy_async", R"(template <class T> __device__ void copy_async(T* to, const T* from) {
  auto pipe = cuda::make_pipeline();
  pipe.producer_acquire();
  cuda::memcpy_async(to, from, cuda::aligned_size_t<sizeof(T)>(sizeof(T)), pipe);
  pipe.producer_commit();
  pipe.consumer_wait();
  pipe.consumer_release();
}
)"},
    {"cpp::bits_as",
     "template <class T, class S> __device__ T bits_as(S s) { T t; memcpy(&t, &s, sizeof t); return t; }\n"},
    {"cpp::half_bits", R"(template <class T, class H> __device__ T half_bits(H h, unsigned infinity) {
  T bits;
  memcpy(&bits, &h, sizeof bits);
  for (int at = 0; at < 8 * sizeof bits; at += 16) {
    if ((bits >> at & 0x7fff) > infinity) bits = bits & ~(0xffffu << at) | 0x7fffu << at;
  }
  return bits;
}
)"},
    {"cpp::warp_total",
     R"(template <int Warps, class T, class Op> __device__ T warp_total(unsigned thread, T value, Op op) {
  __shared__ typename cub::WarpReduce<T>::TempStorage storage[Warps];
  __syncwarp();
  return __shfl_sync(~0u, cub::WarpReduce<T>(storage[thread / 32]).Reduce(value, op), 0);
}
)"},
    {"cpp::block_count", R"(template <int X, int Y, int Z> __device__ unsigned block_count(bool counts) {
  using Scan = cub::BlockScan<unsigned, X, cub::BLOCK_SCAN_WARP_SCANS, Y, Z>;
  __shared__ typename Scan::TempStorage storage;
  unsigned before, total;
  Scan(storage).ExclusiveSum((unsigned)counts, before, total);
  __syncthreads();
  return total;
}
)"},
});

bool names(std::string_view code, const Support& support) { return code.find(support.name) != std::string_view::npos; }

}  // namespace

std::string support_for(std::string_view code) {
  std::string templates;
  for (const Support& each : kTemplates) {
    if (names(code, each)) templates += each.text;
  }
  std::string text;
  for (const Support& header : kIncludes) {
    const std::string line = "#include <" + std::string(header.text) + ">\n";
    if ((names(code, header) || names(templates, header)) && !text.ends_with(line)) text += line;
  }
  return templates.empty() ? text : text + "namespace cpp {\n" + templates + "}\n";
}

}  // namespace warpdiff::emitter
