.macro unit
.section .debug_info,"G",@progbits,group\@,comdat
.quad group\@
.fill 100
.endm

.rept 22000
unit
.endr
