/* For GNU ld: gathers the plugin's cold parts after the rest of the code. */
SECTIONS { .text.unknown : { *(.text.unknown.*) } } INSERT AFTER .text;
