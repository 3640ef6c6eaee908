#pragma once

#include "contents/UnitContext.h"

namespace dsymkit::verify {

/// Checks the operators and operands of a DWARF expression in an attribute of the current DIE.
void checkExpression(UnitContext &context, uint16_t attribute, std::string_view expression);

} // namespace dsymkit::verify
