// Preloaded, this is a name server that never answers. FFmpeg asks it even for a numeric address.
#include <unistd.h>

extern "C" int getaddrinfo(const char* /*name*/, const char* /*service*/, const void* /*hints*/, void* /*found*/) {
    for (;;) pause();
}
