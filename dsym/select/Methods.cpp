#include "select/Methods.h"

#include "support/Buffer.h"

namespace dsymkit {
namespace {

/// False for a value that means something only in its own object.
bool writeValue(Buffer &text, const Unit &unit, const Value &value) {
  // Files have other numbers in other units, and edges stand for the references.
  if (value.spec->name == DW_AT_decl_file || value.spec->kind == ValueKind::Reference)
    return true;
  text.u16(value.spec->name);
  if (value.spec->kind == ValueKind::String) {
    text.string(unit.string(value));
    return true;
  }
  text.u64(value.number);
  if (value.spec->kind == ValueKind::Constant)
    return true;
  if (value.spec->kind != ValueKind::Block &&
      (value.spec->kind != ValueKind::Expression || !isPlainExpression(value.block())))
    return false;
  text.append(value.block());
  return true;
}

/// Reads the methods of one piece in turn.
class MethodReader {
public:
  MethodReader(const LinkObject &object, PieceIndex piece)
      : graph(object.graph), piece(piece), edges(graph.edgesOf(piece)),
        next(graph.pieces[piece].offset),
        unit(object.input.info->unitAt(next, object.input.info->units().front())) {}

  InputOffset offset() const { return next; }

  /// Nothing for a method that cannot be shared.
  std::optional<Key> readKey(Buffer &text) {
    text.clear();
    text.u32(graph.pieces[graph.pieces[piece].parent].slot);
    bool isShared = true;
    size_t links = 0;
    next =
        unit.forEachInSubtree(next, [&](const Abbreviation &die, Cursor &cursor, uint32_t depth) {
          text.u64(uint64_t(depth) << 32 | uint32_t(die.tag) << 16);
          for (const AttributeSpec &spec : die.attributes) {
            isShared &= writeValue(text, unit, readValue(cursor, spec));
            links += spec.isLink();
          }
        });
    text.u64(0);
    for (; links > 0 && !edges.empty(); --links, edges = edges.subspan(1))
      isShared &= writeTarget(text, edges.front());
    return isShared ? std::optional(Key::of(text.bytes())) : std::nullopt;
  }

private:
  bool writeTarget(Buffer &text, Edge edge) const {
    if (edge.target == piece) // its own `this`
      return true;
    const Piece &target = graph.pieces[edge.target];
    text.u32(target.slot);
    return !edge.needsThisCopy && !target.isLocal() && target.kind != PieceKind::Method;
  }

  const PieceGraph &graph;
  PieceIndex piece;
  std::span<const Edge> edges;
  InputOffset next;
  const Unit &unit;
};

} // namespace

std::vector<KeyedMethod> keyMethods(const LinkObject &object, std::span<const PieceIndex> pieces,
                                    KeyTable &slots) {
  std::vector<KeyedMethod> methods;
  std::vector<Key> keys;
  Buffer text;
  for (PieceIndex piece : pieces) {
    try {
      MethodReader reader(object, piece);
      for (unsigned i = 0; i < object.graph.pieces[piece].subtreeCount; ++i) {
        InputOffset offset = reader.offset();
        if (std::optional<Key> key = reader.readKey(text)) {
          methods.push_back({piece, offset, noSlot});
          keys.push_back(*key);
        }
      }
    } catch (const Error &) {
      continue; // It stays local, and the damage is reported if it is ever written.
    }
  }
  for (auto [method, slot] : llvm::zip(methods, slots.intern(keys)))
    method.slot = slot;
  return methods;
}

} // namespace dsymkit
