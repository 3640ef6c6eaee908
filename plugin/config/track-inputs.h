/* Makes track-inputs.module tell build tools what the plugin reads. As a system header, this file
   draws no warning from a tool that does not load the module, such as clangd. */
#pragma clang system_header
#pragma dsymkit_track_inputs
