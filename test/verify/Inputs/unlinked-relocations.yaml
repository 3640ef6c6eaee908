# The relocations name a symbol table that does not exist.
--- !ELF
FileHeader: {Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_X86_64}
Sections:
  - {Name: .debug_info, Type: SHT_PROGBITS, Size: 4}
  - {Name: .rela.debug_info, Type: SHT_RELA, Info: .debug_info, Link: 99}
