#pragma once

#include <map>
#include <string_view>

namespace warpdiff {

// Of the cores, by name. They add up to 1.
using Shares = std::map<std::string_view, double>;

// Whose turn it is, if time is to follow the shares.
class Turns {
 public:
  // Whether each gets an early turn, however small its share.
  explicit Turns(bool starts_with_everyone) : starts_with_everyone_(starts_with_everyone) {}

  // The one that is furthest behind.
  std::string_view take(const Shares& shares);
  // For one turn that was taken.
  void charge(std::string_view name, double seconds, double share);

 private:
  bool starts_with_everyone_;
  std::map<std::string_view, double> spent_;  // Seconds, each divided by the share at the time.
};

}  // namespace warpdiff
