// LLVM's resolvers give no field's width, lack several machines, and drop the addends of MIPS n32.

#include "input/Relocations.h"

#include "llvm/BinaryFormat/ELF.h"

#include <array>

namespace dsymkit::verify {
namespace {

using namespace llvm::ELF;
using enum RelocationKind::Operation;

struct MachineTypes {
  uint16_t machine = EM_NONE;
  uint32_t narrow = 0; // the type for 4 bytes
  uint32_t wide = 0;   // and for 8, if there is one
  RelocationKind::Operation operation = Set;
};

constexpr auto allTypes = std::to_array<MachineTypes>({
    {EM_X86_64, R_X86_64_32, R_X86_64_64},
    {EM_AARCH64, R_AARCH64_ABS32, R_AARCH64_ABS64},
    {EM_AARCH64, R_AARCH64_P32_ABS32},
    {EM_386, R_386_32},
    {EM_68K, R_68K_32},
    {EM_AMDGPU, R_AMDGPU_ABS32, R_AMDGPU_ABS64},
    {EM_ARM, R_ARM_ABS32},
    {EM_AVR, R_AVR_32},
    {EM_BPF, R_BPF_64_ABS32, R_BPF_64_ABS64},
    {EM_CSKY, R_CKCORE_ADDR32},
    {EM_HEXAGON, R_HEX_32},
    {EM_IAMCU, R_386_32},
    {EM_LANAI, R_LANAI_32},
    {EM_LOONGARCH, R_LARCH_32, R_LARCH_64},
    {EM_LOONGARCH, R_LARCH_ADD32, R_LARCH_ADD64, Add},
    {EM_LOONGARCH, R_LARCH_SUB32, R_LARCH_SUB64, Subtract},
    {EM_MIPS, R_MIPS_32, R_MIPS_64},
    {EM_MSP430, R_MSP430_32},
    {EM_PPC, R_PPC_ADDR32},
    {EM_PPC64, R_PPC64_ADDR32, R_PPC64_ADDR64},
    {EM_RISCV, R_RISCV_32, R_RISCV_64},
    {EM_RISCV, R_RISCV_SET32},
    {EM_RISCV, R_RISCV_ADD32, R_RISCV_ADD64, Add},
    {EM_RISCV, R_RISCV_SUB32, R_RISCV_SUB64, Subtract},
    {EM_S390, R_390_32, R_390_64},
    {EM_SPARC, R_SPARC_32},
    {EM_SPARC, R_SPARC_UA32},
    {EM_SPARC32PLUS, R_SPARC_32},
    {EM_SPARC32PLUS, R_SPARC_UA32},
    {EM_SPARCV9, R_SPARC_32, R_SPARC_64},
    {EM_SPARCV9, R_SPARC_UA32, R_SPARC_UA64},
    {EM_VE, R_VE_REFLONG, R_VE_REFQUAD},
    {EM_XTENSA, R_XTENSA_32},
});

} // namespace

std::optional<RelocationKind> kindOfRelocation(uint16_t machine, uint64_t type) {
  for (const MachineTypes &types : allTypes)
    if (types.machine == machine && type != 0 && (type == types.narrow || type == types.wide))
      return RelocationKind{uint8_t(type == types.wide ? 8 : 4), types.operation};
  return std::nullopt;
}

} // namespace dsymkit::verify
