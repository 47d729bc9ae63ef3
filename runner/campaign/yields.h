#pragma once

#include <map>
#include <string_view>

namespace warpdiff {

// Of the cores, by name. They add up to 1.
using Shares = std::map<std::string_view, double>;

// What each of several rivals for the cores has lately yielded for its time.
class Yields {
 public:
  explicit Yields(int jobs);

  // One that has not run is taken to yield `prior` in `prior_seconds`, so that one batch does not decide.
  void enter(std::string_view name, double prior, double prior_seconds);
  void add(std::string_view name, double seconds, double yield);

  // Those that have a floor get it, and the rest by their rates.
  [[nodiscard]] Shares shares(Shares floors) const;

 private:
  struct Record {
    double prior = 0;
    double prior_seconds = 0;
    double seconds = 0;
    double yield = 0;
  };

  double half_life_;  // In core seconds.
  std::map<std::string_view, Record> records_;
};

// Whose turn it is, if time is to follow the shares.
class Turns {
 public:
  // The one that is furthest behind.
  std::string_view take(const Shares& shares);
  // For one turn that was taken.
  void charge(std::string_view name, double seconds, double share);

 private:
  std::map<std::string_view, double> spent_;  // Seconds, each divided by the share at the time.
};

}  // namespace warpdiff
