// Divides the output into shards. Most units are one shard, and their line table is another.
//
// Whole-module Swift and unity builds make one unit of most of a program. Such a unit is several
// shards, which lie end to end in every section. Each closes the namespaces that it is in, and the
// next opens them again:
//
//     shard 1   the unit's header and its own DIE   namespace n { struct A; void f(); }
//     shard 2   namespace n { void g(); }   int main();   the end of the unit

#pragma once

#include "emit/Shard.h"
#include "support/Workers.h"

namespace dsymkit {

/// A line table with the shards of the units that use it, or a unit that has no line table.
struct ShardGroup {
  Shard *lineTable = nullptr;
  std::vector<Shard *> users;
};

/// In output order. Those of one source are neighbours. Their bounds depend only on the input. A
/// huge unit's shards each have about `shardSize` bytes of its DIEs.
std::vector<Shard> listShards(const Workers &workers, const LinkGraph &link, uint64_t shardSize);

/// In the order of their first shards.
std::vector<ShardGroup> groupByLineTable(std::span<Shard> shards);

} // namespace dsymkit
