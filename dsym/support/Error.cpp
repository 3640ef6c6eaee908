#include "support/Error.h"

namespace dsymkit {

void fail(const Twine &message) { throw Error(message.str()); }

std::string hex(uint64_t value) { return ("0x" + Twine::utohexstr(value)).str(); }

} // namespace dsymkit
