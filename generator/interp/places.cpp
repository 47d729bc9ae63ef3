#include "generator/interp/cells.h"
#include "generator/interp/machine.h"

namespace warpdiff::interp {
namespace {

constexpr int kByteBits = 8;
constexpr Word kByteMask = 0xff;

// How a negative index is refused: it comes out above every bound.
Word unsigned_index(Word bits, const Node& index) { return to_integer(bits, index.expr->type.scalar); }

// Something that is not an array counts as an array of one.
uint32_t reach_of(const Node& place) { return std::max(place.extent, 1U); }

// What a load will give after `value` is stored in the bit-field.
Word fit_bit_field(Word value, const Node& field) {
  const Scalar type = field.expr->type.scalar;
  return is_signed(type) ? truncate(sign_extend(value, field.bit_width), type) : value & low_mask(field.bit_width);
}

}  // namespace

// Of any place but a byte.
Values Machine::locate(const Node& place, const Lanes& lanes) {
  if (place.expr->kind == Expr::Kind::kVariable) return locate_variable(place);
  if (place.expr->kind == Expr::Kind::kIndex) return locate_element(place, lanes);
  const Values records = locate(place.operands[0], lanes);
  return scratch_.compute(lanes, records.is_uniform(), [&](Lane lane) {
    Address address = to_address(records[lane]);
    address.cell += place.first_cell;
    address.reach = reach_of(place);
    return to_word(address);
  });
}

// For a pointer, a reference or an atomic, which know nothing of the place but its address.
Values Machine::locate_whole(const Node& place, const Lanes& lanes) {
  if (place.expr->kind == Expr::Kind::kByte || place.bit_width > 0 || place.union_member) {
    refuse(lanes.first(), "address of a byte, a bit-field or a union's member", place.expr);
  }
  return locate(place, lanes);
}

Values Machine::locate_variable(const Node& variable) {
  Address address = {.cell = variable.first_cell, .reach = reach_of(variable)};
  switch (variable.home) {
    case Node::Home::kGlobal: address.object = Memory::object_of_global(variable.position); break;
    case Node::Home::kParameter: address.object = frame_->parameters; break;
    case Node::Home::kLocal: address.object = frame_->locals; break;
    case Node::Home::kReference: return frame_->references[variable.position];
  }
  return scratch_.uniform(to_word(address));
}

Values Machine::locate_element(const Node& element, const Lanes& lanes) {
  const Node& base = element.operands[0];
  const bool is_pointer = base.expr->type.is_pointer();
  const Values bases = is_pointer ? evaluate(base, lanes) : locate(base, lanes);
  if (is_pointer) lanes.for_each([&](Lane lane) { memory_.follow(to_address(bases[lane]), lane, element.expr); });
  const Values indices = evaluate(element.operands[1], lanes);
  return scratch_.compute(lanes, bases.is_uniform() && indices.is_uniform(), [&](Lane lane) {
    Address address = to_address(bases[lane]);
    const Word index = unsigned_index(indices[lane], element.operands[1]);
    if (index >= address.reach) refuse(lane, "index out of bounds", element.expr);
    address.cell += index * element.cells;
    address.reach = element.extent > 0 ? element.extent : address.reach - index;
    return to_word(address);
  });
}

Machine::ByteView Machine::locate_byte(const Node& byte, const Lanes& lanes) {
  const Node& whole = byte.operands[0];
  const Values starts = locate(whole, lanes);
  const Values indices = evaluate(byte.operands[1], lanes);
  const Word size = bytes_of(whole.expr->type.scalar);
  const Values addresses = scratch_.compute(lanes, starts.is_uniform() && indices.is_uniform(), [&](Lane lane) {
    Address address = to_address(starts[lane]);
    const Word element = unsigned_index(indices[lane], byte.operands[1]) / size;
    if (element >= std::min<Word>(address.reach, reach_of(whole))) refuse(lane, "index out of bounds", byte.expr);
    address.cell += element;
    address.reach = std::min<Word>(address.reach, reach_of(whole)) - element;
    return to_word(address);
  });
  return {addresses,
          scratch_.compute(lanes, indices.is_uniform(), [&](Lane lane) { return indices[lane] % size * kByteBits; })};
}

Values Machine::load(const Node& place, const Lanes& lanes) {
  if (place.expr->kind != Expr::Kind::kByte) return load_at(locate(place, lanes), place, lanes);
  const ByteView view = locate_byte(place, lanes);
  const Values words = load_at(view.addresses, place.operands[0], lanes);
  return scratch_.compute(lanes, false, [&](Lane lane) { return words[lane] >> view.shifts[lane] & kByteMask; });
}

Values Machine::load_at(Values addresses, const Node& place, const Lanes& lanes) {
  if (place.union_member) {
    const Values active = memory_.load(addresses, kActiveMemberCell, lanes, place.expr);
    lanes.for_each([&](Lane lane) {
      if (active[lane] != place.union_member) refuse(lane, "read of an inactive union member", place.expr);
    });
  }
  return memory_.load(addresses, 0, lanes, place.expr);
}

void Machine::store(const Node& place, Values values, const Lanes& lanes) {
  if (place.expr->kind != Expr::Kind::kByte) return store_at(locate(place, lanes), place, values, lanes);
  const ByteView view = locate_byte(place, lanes);
  const Values words = load_at(view.addresses, place.operands[0], lanes);
  const Values merged = scratch_.compute(lanes, false, [&](Lane lane) {
    return (words[lane] & ~(kByteMask << view.shifts[lane])) | values[lane] << view.shifts[lane];
  });
  store_at(view.addresses, place.operands[0], merged, lanes);
}

void Machine::store_at(Values addresses, const Node& place, Values values, const Lanes& lanes) {
  if (place.bit_width > 0) {
    values =
        scratch_.compute(lanes, values.is_uniform(), [&](Lane lane) { return fit_bit_field(values[lane], place); });
  }
  memory_.store(addresses, 0, values, lanes, place.expr);
  if (place.union_member) {
    memory_.store(addresses, kActiveMemberCell, Values::uniform(&*place.union_member), lanes, place.expr);
  }
}

}  // namespace warpdiff::interp
