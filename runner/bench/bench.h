#pragma once

#include <functional>
#include <string>

#include "reports/benchmark.h"
#include "runner/campaign/campaign.h"

namespace warpdiff {

// Measures the campaign that `options` describe, and its rivals, each for options.seconds and on the same seeds.
// `announce` hears of each measurement as it starts.
Benchmark run_benchmark(const CampaignOptions& options, const Labels& skipped,
                        const std::function<void(const std::string&)>& announce);

}  // namespace warpdiff
