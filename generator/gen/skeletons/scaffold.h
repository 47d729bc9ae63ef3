#pragma once

#include <functional>
#include <span>

#include "generator/gen/control.h"

namespace warpdiff::gen {

// Values that a thread keeps together: an array, or as many variables.
struct Registers {
  std::vector<Expr> places;
  std::optional<Expr> array;

  [[nodiscard]] Expr operator[](const Expr& index) const { return array ? element(*array, index) : places[index.bits]; }
  [[nodiscard]] uint32_t size() const { return static_cast<uint32_t>(places.size()); }
};

// What skeletons are built with. It draws one manner of indexing and unrolling, as one author would keep to.
// The whole block is there, and its size is a power of two from 32 to 128.
class Scaffold {
 public:
  Scaffold(Context& context, bool may_roll_loops);

  // How many times something of `statements` fits the room, within these bounds. Loops keep to small counts.
  uint32_t count_for(int statements, int least, int most);
  [[nodiscard]] bool is_written_out() const { return is_written_out_; }
  // An integer or a float to compute in, and an integer to store it as.
  Scalar number_type();
  Scalar storage_type(Scalar computed);

  // Arithmetic on indices, which cannot overflow. Constants fold.
  [[nodiscard]] Expr number(int64_t value) const;
  [[nodiscard]] Expr thread() const;
  [[nodiscard]] Expr block() const;
  [[nodiscard]] Expr thread_in_grid() const;
  [[nodiscard]] Expr plus(const Expr& left, const Expr& right) const;
  [[nodiscard]] Expr plus(const Expr& left, uint32_t right) const { return plus(left, number(right)); }
  // `major` * `stride` + `minor`.
  [[nodiscard]] Expr at(const Expr& major, const Expr& stride, const Expr& minor) const;
  [[nodiscard]] Expr at(const Expr& major, uint32_t stride, const Expr& minor) const;
  // By a power of two.
  Expr quotient(const Expr& index, uint32_t divisor);
  Expr remainder(const Expr& index, uint32_t divisor);
  [[nodiscard]] Expr is_below(const Expr& index, const Expr& limit) const;
  // That number, which the compiler may not be told.
  Expr size(uint32_t value);

  Expr input(Scalar type, uint32_t extent);
  Expr output(Scalar type, uint32_t extent);
  Expr shared(Scalar type, uint32_t extent);
  // Uninitialised.
  Registers registers(Scalar type, uint32_t count);
  // Each thread's own values, from new inputs.
  Registers loaded(Scalar type, uint32_t count);
  // An element of an input of `limit` elements, at a signed index from -limit to 2 * limit - 1.
  Expr fetch(const Expr& array, const Expr& index, const Expr& limit);

  // In a variable of its own.
  Expr keep(Expr value);
  // Mostly the value itself; sometimes a random operation on it.
  Expr varied(Expr value);
  Expr multiply_add(const Expr& left, const Expr& right, const Expr& sum);
  void set(const Expr& place, Expr value) { context_.assign(place, varied(std::move(value))); }

  // Written out, or a loop for the compiler to unroll.
  void for_each(uint32_t count, const LoopBody& body);
  // Always a loop, whose trips the compiler may not know.
  void repeat(uint32_t trips, const LoopBody& body);
  // Now and then, random statements that can use some of these values.
  void hole(std::span<const Expr> values);
  // Makes the outputs depend on all of them.
  void finish(std::span<const Expr> values);

 private:
  void add_loop(Loop loop, uint32_t trips, const LoopBody& body);

  Context& context_;
  Scalar index_type_;
  bool is_written_out_;
  int varied_percent_;
  int hole_percent_;
  uint32_t edge_rule_;
};

// `value` shifted by a count, which needs no guard.
Expr shifted(std::string_view family, Expr value, uint32_t bits);
Expr shifted(std::string_view family, Expr value, const Expr& bits);
// A warp operation of the whole warp.
Expr add_shuffle(Context& context, std::string_view family, const Expr& value, Expr lanes);
bool can_shuffle(const Context& context, Scalar type);

}  // namespace warpdiff::gen
