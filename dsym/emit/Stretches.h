// Whole-module Swift and unity builds make one unit of most of a program. Such a unit is written in
// stretches, each a task with an OutputUnit of its own, and they lie end to end in every section:
//
//     head        the unit's header, its own DIE and its line table
//     stretch 1   namespace n { struct A; void f(); }
//     stretch 2   namespace n { void g(); }  int main();  the end of the unit
//
// A stretch closes the namespaces that it is in, and the next opens them again. What a stretch
// cannot know while the others are being written stays a loose end, which is tied once all are
// done.
#pragma once

#include "emit/UnitWriter.h"
#include "support/Workers.h"

namespace dsymkit {

/// Replaces each huge unit by its head and its stretches. Their bounds depend only on the input.
void splitHugeUnits(const Workers &workers, uint64_t stretchSize, std::vector<OutputUnit> &units);

/// `stretches` begin with the head, which `headWriter` writes. If the unit turns out to have
/// damage, the head gets all of it, and the others stay empty.
void writeInStretches(const Workers &workers, std::span<OutputUnit> stretches,
                      UnitWriter &headWriter, const EmitContext &context, bool carriesFrames);

} // namespace dsymkit
