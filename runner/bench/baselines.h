#pragma once

#include "reports/benchmark.h"
#include "runner/campaign/campaign.h"

// What simpler fuzzers do with the same random programs, for options.seconds. Making the programs does not count.
namespace warpdiff {

// Compiles each by itself in every build, and runs it.
Throughput one_kernel_a_compile(const CampaignOptions& options);

// Gives the PTX of each, as the build makes it, to two processes of that program: at -O0 and at -O3. Runs both.
// Making the PTX does not count either.
Throughput one_ptxas_a_program(const CampaignOptions& options, const BuildMode& build,
                               const std::filesystem::path& ptxas);

}  // namespace warpdiff
