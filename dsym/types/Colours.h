// Colour refinement: which types are really the same?
//
// Keys go by names, and real programs use one name for different types. C allows it, Rust does it
// for two versions of a crate, and in C++ it is a common bug. Take three units:
//
//     x.c: struct A { int v; };    struct B { struct A *a; };  struct C { struct B *b; };
//     y.c: struct A { float v; };  struct B { struct A *a; };  struct C { struct B *b; };
//     z.c:                         struct B;                   struct C { struct B *b; };
//
// Every B and every C is spelled alike, yet `c.b->a->v` is an int in x.c and a float in y.c. To see
// that, give each type a colour, at first one for each name. Then split a colour whenever its types
// differ in themselves, or in the colour that one of their references leads to:
//
//     start     {Ax Ay}    {Bx By Bz}        {Cx Cy Cz}
//     round 1   {Ax} {Ay}  {Bx By Bz}        {Cx Cy Cz}         the two As differ in themselves
//     round 2   {Ax} {Ay}  {Bx} {By} {Bz}    {Cx Cy Cz}         Bx and By lead to different colours
//     round 3   {Ax} {Ay}  {Bx} {By} {Bz}    {Cx} {Cy} {Cz}     and now so do the Cs
//
// A declaration, such as Bz, keeps the colour of its name's definitions for as long as they all
// have one. Once they part, it could mean any of them, so it stands only for itself.
//
// Why sharing by colour is safe: when no colour can be split, two types of one colour are the same
// in themselves, and their nth references lead to types of one colour, for every n. The same holds
// for those types, and so on. So whatever path a debugger follows from the one, it finds the same
// along that path from the other, or else a definition where it would have found a declaration.
// Cycles need no special care, and nothing rests on the one-definition rule.
//
// Why it is fast: when a colour splits, its largest group keeps it, and only the types that refer
// to the other groups are looked at again. So a type changes colour at most log n times, and each
// change costs one step for each reference to it. That is Hopcroft's rule.
#pragma once

#include "support/List.h"

#include <vector>

namespace dsymkit {

using Colour = uint32_t;

struct ColouredNode {
  Colour colour = 0;
  bool isDeclaration = false;
  /// Hashes of how the node is known to differ from the others of its colour, or 0. A declaration
  /// has no contents, so only the name can part it from its definitions.
  uint64_t nameDifference = 0;
  uint64_t contentsDifference = 0;
};

/// A reference, and its position among those of its node. Only changes of colour are followed, so
/// the caller must already have given a difference to nodes of one colour whose edges lead to
/// different colours. A declaration has only the edges that are in its name, such as template
/// arguments.
struct ColouredEdge {
  uint32_t from;
  uint32_t to;
  uint32_t position : 31;
  uint32_t isInName : 1;
};

/// Splits the colours, which start below `colourCount`, until none can be split. A colour that does
/// not split keeps its number. Returns the new count.
size_t refineColours(std::span<ColouredNode> nodes, std::span<const List<ColouredEdge>> edges,
                     size_t colourCount);

/// A hash of two numbers that is never 0, and whose sums are as good as random.
inline uint64_t mix(uint64_t a, uint64_t b) {
  auto scramble = [](uint64_t x) {
    x = (x ^ x >> 32) * 0x9e3779b97f4a7c15;
    x = (x ^ x >> 29) * 0xd6e8feb86659fd93;
    return x ^ x >> 32;
  };
  return std::max<uint64_t>(scramble(scramble(a + 1) + b), 1);
}

} // namespace dsymkit
