#include "check/BinaryMatch.h"

#include "check/Pairing.h"

#include <algorithm>

namespace dsymkit::verify {

static const Slice *findArch(std::span<const Slice> slices, const std::string &arch) {
  auto found = std::find_if(slices.begin(), slices.end(),
                            [&](const Slice &slice) { return slice.arch == arch; });
  return found == slices.end() ? nullptr : &*found;
}

void checkBelongsTo(const Binary &binary, const std::string &path, const Slice &slice,
                    Findings &findings) {
  const Slice *counterpart = findArch(binary.slices, slice.arch);
  if (counterpart && counterpart->debugLink && slice.hasDwarf &&
      isReachedThrough(*counterpart->debugLink, path) && slice.id == counterpart->id) {
    // The checksum proves as much as an id, so the two need have none.
    const DebugLink &link = *counterpart->debugLink;
    if (uint32_t checksum = checksumOf(path); checksum != link.checksum)
      findings.add(Check::DebugFileStale, {},
                   describeChecksumMismatch(binary.path, link, path, checksum));
    return;
  }
  if (!counterpart)
    findings.add(Check::UuidMismatch, {}, binary.path, " has no code for ", slice.arch);
  else if (slice.id.empty() || counterpart->id.empty())
    findings.add(Check::UuidMismatch, {}, slice.id.empty() ? "the file" : binary.path,
                 " has no UUID or build id to compare");
  else if (slice.id != counterpart->id)
    findings.add(Check::UuidMismatch, {}, "the id is ", slice.id, ", but that of ", binary.path,
                 " is ", counterpart->id);
}

void checkCoversArchs(const Binary &binary, std::span<const Slice> slices, Findings &findings) {
  for (const Slice &wanted : binary.slices)
    if (!findArch(slices, wanted.arch))
      findings.add(Check::UuidMismatch, {}, "there is no debug info for the ", wanted.arch,
                   " code of ", binary.path);
}

} // namespace dsymkit::verify
