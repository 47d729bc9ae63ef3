#include "corpus/store/position_pool.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <sstream>
#include <thread>

#include "corpus/store/files.h"
#include "generator/input_error.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

constexpr unsigned kMostTries = 300;

std::string name_of(Range range) { return fmt::format("{}+{}", range.first, range.count); }

std::vector<Range> ranges_in(const fs::path& folder) {
  std::vector<Range> ranges;
  for (const fs::path& file : entries_of(folder)) {
    Range range;
    char plus = 0;
    std::istringstream(file.filename()) >> range.first >> plus >> range.count;
    if (name_of(range) == file.filename()) ranges.push_back(range);
  }
  return ranges;
}

// The first positions after `given`, at most `count`, that are in none of the used ranges. Positions wrap round.
Range unused_after(Range given, uint64_t count, const std::vector<Range>& used) {
  Range free = {given.first + given.count, count};
  const auto holds_it = [&](Range range) { return free.first - range.first < range.count; };
  for (auto range = used.begin(); (range = std::ranges::find_if(used, holds_it)) != used.end();) {
    free.first = range->first + range->count;
  }
  for (const Range& range : used) free.count = std::min(free.count, range.first - free.first);
  return free;
}

}  // namespace

PositionPool::PositionPool(fs::path folder, uint64_t if_new)
    : counter_(std::move(folder)),
      spares_(counter_.string() + ".spare"),
      used_(counter_.string() + ".used"),
      if_new_(if_new) {}

Range PositionPool::update(const std::function<Range(Range)>& change) const {
  for (unsigned tries = 1; tries <= kMostTries; ++tries) {
    // A listing that meets a rename may show both names or neither.
    const std::vector<Range> counters = ranges_in(counter_);
    if (counters.empty() && create_folder(counter_, {{name_of({if_new_, 0}), ""}})) continue;
    // Two that stay come from copying the campaign over an older copy.
    if (counters.size() > 1 && tries > kMostTries / 4) {
      fs::remove(counter_ / name_of(std::ranges::min(counters, {}, &Range::count)));
    }
    if (counters.size() == 1 &&
        rename_if_there(counter_ / name_of(counters.front()), counter_ / name_of(change(counters.front())))) {
      return counters.front();
    }
    std::this_thread::sleep_for(std::chrono::microseconds(std::random_device()() % (200 * tries)));
  }
  throw InputError(fmt::format("{}: damaged: it has no counter; remove it to go on", counter_.string()));
}

void PositionPool::move_to(uint64_t position) const {
  const auto has_it = [&](Range given) { return position - given.first <= given.count; };
  const auto move = [&](Range given) {
    if (has_it(given)) return given;
    if (given.count > 0) write_file_durably(used_ / name_of(given), "");
    return Range{position, 0};
  };
  if (has_it(update(move))) return;
  for (const Range& spare : ranges_in(spares_)) fs::remove(spares_ / name_of(spare));
}

Range PositionPool::take(uint64_t count) const {
  for (const Range& spare : ranges_in(spares_)) {
    if (fs::remove(spares_ / name_of(spare))) return spare;
  }
  Range taken;
  update([&](Range before) {
    taken = unused_after(before, count, ranges_in(used_));
    return Range{before.first, taken.first + taken.count - before.first};
  });
  return taken;
}

void PositionPool::give_back(Range range) const {
  if (range.count == 0) return;
  const auto is_last = [&](Range given) {
    return given.first + given.count == range.first + range.count && given.count >= range.count;
  };
  const Range given = update([&](Range before) {
    return is_last(before) ? Range{before.first, before.count - range.count} : before;
  });
  if (!is_last(given)) write_file(spares_ / name_of(range), "");
}

uint64_t PositionPool::next() const { return unused_after(update(std::identity()), 0, ranges_in(used_)).first; }

}  // namespace warpdiff
