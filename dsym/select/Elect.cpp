#include "select/Elect.h"

#include "select/Methods.h"

#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

/// Lower is better. Members are ranked so that they stay with the definition of their class.
uint64_t bidOf(size_t object, const Piece &piece) {
  uint64_t rank = piece.isDeclaration * 2 + piece.isUnderDeclaration;
  return rank << 62 | uint64_t(object) << 32 | piece.offset.value;
}

uint64_t bidOf(size_t object, const std::vector<Piece> &pieces, const KeyedMethod &method) {
  uint64_t rank = !pieces[pieces[method.piece].parent].isWinner;
  return rank << 62 | uint64_t(object) << 32 | method.offset.value;
}

struct KeeperScratch {
  struct LinkStart {
    PieceIndex piece;
    uint32_t start;
  };

  List<Slot> linkSlots;
  List<LinkStart> linkStarts;
};

class Keeper {
public:
  Keeper(PieceGraph &graph, KeeperScratch &scratch)
      : graph(graph), pieces(graph.pieces), scratch(scratch) {
    scratch.linkSlots.clear();
    scratch.linkStarts.clear();
  }

  /// Keeps a piece, and everything of its own object that it needs.
  void keep(PieceIndex first) {
    add(first);
    while (!pending.empty()) {
      PieceIndex piece = pending.pop_back_val();
      if (pieces[piece].kind == PieceKind::Class)
        graph.forEachChild(piece, [&](PieceIndex child) { add(child); });
      followEdgesOf(piece);
      enclose(piece);
    }
  }

  /// Replaces the edges by what the writing of DIEs needs of them.
  void finish() {
    for (auto [piece, start] : scratch.linkStarts)
      pieces[piece].firstEdge = start;
    graph.edges = std::vector<Edge>();
    graph.linkSlots = scratch.linkSlots.handOver();
  }

private:
  void followEdgesOf(PieceIndex piece) {
    scratch.linkStarts.add({piece, uint32_t(scratch.linkSlots.size())});
    for (Edge edge : graph.edgesOf(piece)) {
      Slot slot = edge.needsThisCopy ? noSlot : pieces[edge.target].slot;
      scratch.linkSlots.add(slot);
      if (slot == noSlot)
        add(edge.target);
    }
  }

  void add(PieceIndex piece) {
    if (std::exchange(pieces[piece].fate, Fate::Written) != Fate::Written)
      pending.push_back(piece);
  }

  void enclose(PieceIndex child) {
    for (PieceIndex index; (index = pieces[child].parent) != noPiece; child = index) {
      Piece &parent = pieces[index];
      parent.hasOutputChildren = true;
      if (parent.isLocal() || parent.needsDefinition || pieces[child].kind == PieceKind::Field)
        return add(index);
      if (parent.fate != Fate::Dropped)
        return;
      parent.fate = Fate::Declared;
      if (parent.hasSimpleName)
        graph.forEachChild(index, [&](PieceIndex member) {
          if (pieces[member].kind == PieceKind::TemplateParameter)
            add(member);
        });
    }
  }

  PieceGraph &graph;
  std::vector<Piece> &pieces;
  KeeperScratch &scratch;
  llvm::SmallVector<PieceIndex, 0> pending;
};

/// The few pieces of an object that still matter once the types have their winners. Going over
/// all pieces again would read hundreds of megabytes.
struct Shortlist {
  std::vector<PieceIndex> kept;
  std::vector<PieceIndex> methods;
  std::vector<KeyedMethod> keyedMethods;
};

class Elector {
public:
  Elector(const Workers &workers, LinkObjects &objects, KeyTable &slots)
      : workers(workers), objects(objects), slots(slots), shortlists(objects.size()),
        hasStrays(slots.slotLimit()) {}

  void electAllButMethods() {
    Election election(slots.slotLimit());
    forEachObject([&](size_t object, std::vector<Piece> &pieces, Shortlist &) {
      for (const Piece &piece : pieces)
        if (!piece.isLocal())
          election.bid(piece.slot, bidOf(object, piece));
    });
    forEachObject([&](size_t object, std::vector<Piece> &pieces, Shortlist &shortlist) {
      for (auto [index, piece] : llvm::enumerate(pieces)) {
        if (!piece.isLocal()) {
          piece.isWinner = election.winner(piece.slot) == bidOf(object, piece);
          if (piece.isWinner)
            shortlist.kept.push_back(index);
        } else if (piece.isRoot && !piece.isLayout()) {
          shortlist.kept.push_back(index);
        }
        if (piece.kind == PieceKind::Method && piece.isReferenced)
          noteIfStray(pieces[piece.parent], index, shortlist);
      }
    });
  }

  void electMethods() {
    forEachObject([&](size_t object, std::vector<Piece> &, Shortlist &shortlist) {
      addTwinsOfStrays(objects[object].graph, shortlist);
      shortlist.keyedMethods = keyMethods(objects[object], shortlist.methods, slots);
      objects[object].input.release();
    });
    slots.forgetKeys();
    Election election(slots.slotLimit());
    forEachObject([&](size_t object, std::vector<Piece> &pieces, Shortlist &shortlist) {
      for (const KeyedMethod &method : shortlist.keyedMethods)
        election.bid(method.slot, bidOf(object, pieces, method));
    });
    forEachObject([&](size_t object, std::vector<Piece> &pieces, Shortlist &shortlist) {
      std::vector<KeyedMethod> &winnersInRuns = objects[object].graph.winnersInRuns;
      for (const KeyedMethod &method : shortlist.keyedMethods) {
        bool hasWon = election.winner(method.slot) == bidOf(object, pieces, method);
        if (hasWon)
          shortlist.kept.push_back(method.piece);
        if (Piece &piece = pieces[method.piece]; piece.subtreeCount == 1) {
          piece.slot = method.slot;
          piece.isWinner = hasWon;
        } else if (hasWon) {
          winnersInRuns.push_back(method);
        }
      }
      llvm::sort(winnersInRuns, [](const auto &a, const auto &b) { return a.offset < b.offset; });
    });
  }

  void setFates() {
    auto weight = [&](size_t object) { return shortlists[object].kept.size(); };
    workers.forEachByWeight<KeeperScratch>(
        objects.size(), weight, [&](size_t object, KeeperScratch &scratch) {
          PieceGraph &graph = objects[object].graph;
          const std::vector<Piece> &pieces = graph.pieces;
          Shortlist &shortlist = shortlists[object];
          Keeper keeper(graph, scratch);
          // A module's methods are roots, but one that has since lost an election is not kept.
          for (PieceIndex index : shortlist.kept)
            if (pieces[index].isWinner || pieces[index].isLocal())
              keeper.keep(index);
          keeper.finish();
          graph.definitions = std::vector<Definition>();
          shortlist = {};
        });
  }

private:
  template <typename Visit> void forEachObject(Visit visit) {
    workers.forEach(objects.size(), [&](size_t object) {
      visit(object, objects[object].graph.pieces, shortlists[object]);
    });
  }

  void noteIfStray(const Piece &owner, PieceIndex method, Shortlist &shortlist) {
    if (owner.isLocal() || owner.isWinner)
      return;
    hasStrays[owner.slot].store(true, std::memory_order_relaxed);
    shortlist.methods.push_back(method);
  }

  void addTwinsOfStrays(const PieceGraph &graph, Shortlist &shortlist) const {
    for (PieceIndex index : shortlist.kept)
      if (const Piece &owner = graph.pieces[index];
          owner.isWinner && hasStrays[owner.slot].load(std::memory_order_relaxed))
        graph.forEachChild(index, [&](PieceIndex child) {
          if (graph.pieces[child].kind == PieceKind::Method)
            shortlist.methods.push_back(child);
        });
  }

  const Workers &workers;
  LinkObjects &objects;
  KeyTable &slots;
  std::vector<Shortlist> shortlists;
  /// By the slot of a class.
  std::vector<std::atomic<bool>> hasStrays;
};

} // namespace

void electPieces(const Workers &workers, LinkObjects &objects, KeyTable &slots) {
  llvm::TimeTraceScope trace("Elect");
  Elector elector(workers, objects, slots);
  elector.electAllButMethods();
  elector.electMethods();
  elector.setFates();
}

} // namespace dsymkit
