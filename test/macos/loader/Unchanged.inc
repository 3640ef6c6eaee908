// The functions that are the same on Darwin and in glibc, but for errno's values.

// Memory and strings
"aligned_alloc", "bcmp", "bsearch", "bzero", "calloc", "free", "malloc", "memchr", "memcmp",
"memcpy", "memmove", "memset", "posix_memalign", "qsort", "realloc", "strcasecmp", "strcat",
"strchr", "strcmp", "strcpy", "strcspn", "strdup", "strlen", "strncasecmp", "strncmp", "strncpy",
"strnlen", "strrchr", "strspn", "strstr", "strtok_r", "wcslen", "wmemchr",

// Numbers and time
"arc4random", "arc4random_buf", "atoi", "ceil", "exp", "floor", "fmod", "getentropy", "gmtime_r",
"ldexp", "localtime_r", "log", "log10", "log2", "modf", "nanosleep", "pow", "rand", "round",
"srand", "strftime", "strtod", "strtol", "strtoll", "strtoul", "strtoull", "time",

// Files
"access", "chdir", "chmod", "chown", "close", "closedir", "dup", "dup2", "fchmod", "fchown",
"flock", "fsync", "ftruncate", "getcwd", "isatty", "lchown", "link", "lseek", "mkdir", "mkfifo", "mknod",
"mprotect", "pipe", "poll", "readlink",  "remove", "rename", "rmdir", "symlink", "umask",

// Streams, whose FILE the programs never look into
"fclose", "fflush", "fopen", "fputc", "fputs", "fread", "fwrite", "getc", "putc", "puts", "ungetc",

// Processes and threads
"__cxa_atexit", "__stack_chk_fail", "_Exit", "_exit", "abort", "exit", "fork", "getegid", "getenv",
"geteuid", "getgid", "getpid", "getppid", "getuid", "pause", "pthread_detach",
"pthread_getspecific", "pthread_join", "pthread_key_delete", "pthread_self", "pthread_setspecific",
"sched_yield", "setenv", "setpgid", "unsetenv",
