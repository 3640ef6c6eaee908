#pragma once

#include "emit/MovedDies.h"

namespace dsymkit {

/// Writes a shard of a unit: its header and its own DIE, the pieces that stay in it, the DIEs that
/// move into it, and everything that those point to in other sections.
class UnitWriter {
public:
  UnitWriter(ShardBuilder &builder, DieWriter &dies) : builder(builder), dies(dies) {}

  void write(Shard &shard, const EmitContext &context, const LineTableWriter *lineTable);

private:
  /// A scope or a class whose children are being written.
  struct OpenPiece {
    const Piece *piece;
    PieceIndex nextPiece;
    /// Only for a class, which also has children that are no pieces.
    InputOffset nextChild;
  };

  void writeHeader();
  void writeRoot();
  void writeImports();
  void writeSharedUnit();
  void reopenScopes();
  void writePieces();
  void writePiece(PieceIndex index);
  void openPiece(PieceIndex index);
  void closePiece();
  Fragments membersOf(const Piece &piece) const;
  void writeOwnChildren(const Piece &owner, InputOffset from, InputOffset until);

  ShardBuilder &builder;
  DieWriter &dies;
  List<OpenPiece> openPieces;
};

/// For the shards of one unit, once all are written: fills in its length, and that of its address
/// table, and tells each shard where it is in those.
void joinShards(std::span<Shard *const> shards);

} // namespace dsymkit
