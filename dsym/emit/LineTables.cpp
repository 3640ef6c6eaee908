#include "emit/LineTables.h"

#include "emit/MovedDies.h"

namespace dsymkit {

LineTableWriter::LineTableWriter(Shard &output, std::span<Shard *const> users,
                                 const EmitContext &context)
    : output(output), context(context) {
  for (const Shard *user : users) {
    if (user->opensUnit())
      units.push_back(user);
    takesFiles |= !context.movedDies->inUnit(user->outputUnit).empty();
    namesSequences |=
        user->kind == Shard::Unit && user->input().abbreviations->namesLineSequences();
  }
  const Unit &unit = output.input();
  try {
    if (users[0]->kind == Shard::SharedUnit)
      header.emplace(Encoding{unit.encoding.version, unit.encoding.addressSize});
    else
      header.emplace(unit, *unit.lineTable);
  } catch (const Error &error) {
    output.warnings.emplace_back(WarningId::DamagedLines, error.what(),
                                 "the line table is left out");
  }
}

void LineTableWriter::write(ShardBuilder &builder) {
  builder.reset(output, context);
  // The program comes first, because it may define files.
  Buffer program;
  if (builder.policy.hasFinalAddresses && !namesSequences) {
    copyLiveSequences(builder, *header, program);
  } else {
    if (units.size() > 1) {
      mergedCode.emplace();
      for (const Shard *unit : units)
        for (const CodeRange &range : unit->graph->code.all())
          mergedCode->add(range);
      mergedCode->finish();
    }
    sequences = writeLineProgram(builder, *header, code(), namesSequences, program);
  }

  FileTable files(builder, *header);
  for (const Shard *unit : units)
    for (const Fragment *fragment : context.movedDies->inUnit(unit->outputUnit))
      fragment->numberFiles(files);

  Buffer &out = builder[SectionId::Line];
  size_t start = out.beginLength();
  files.write();
  programStart = out.size();
  out.append(program.bytes());
  out.endLength(start);
  builder.finish();
}

std::optional<uint32_t> LineTableWriter::sequenceOf(const CodeRange &function) const {
  assert(namesSequences && "the table was written before its users");
  uint32_t start = sequences[code().countThrough(function.begin) - 1];
  return start == noSequence ? std::nullopt : std::optional(programStart + start);
}

} // namespace dsymkit
