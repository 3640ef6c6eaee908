// DWARF constants as text, for messages.
#pragma once

#include <cstdint>
#include <string>

namespace dsymkit::verify {

std::string tagName(uint64_t tag);
std::string attributeName(uint64_t attribute);
std::string operatorName(uint64_t opcode);
std::string formName(uint64_t form);
std::string indexAttributeName(uint64_t attribute);

} // namespace dsymkit::verify
