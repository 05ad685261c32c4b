// Linked into every program of a sanitizer build. The exit code is one that the program never has, so that a test
// which expects a fault notices a report too. Only system libraries are excused, as they are not instrumented.

extern "C" const char* __asan_default_options() {
    // A test preloads a driver, and others ask for more memory than there is.
    return "exitcode=66:verify_asan_link_order=0:allocator_may_return_null=1";
}

extern "C" const char* __ubsan_default_options() {
    return "exitcode=66:print_stacktrace=1";
}

extern "C" const char* __lsan_default_options() {
    return "print_suppressions=0";
}

// FFmpeg 5.1 loses the wall clock that it attaches to an RTP packet which it then discards. Lavapipe and the
// validation layers leave cycles of their own; the layers report any Vulkan object that the program leaves.
extern "C" const char* __lsan_default_suppressions() {
    return "leak:av_packet_add_side_data\nleak:libvulkan_lvp.so\nleak:libLLVM\nleak:libVkLayer_khronos_validation.so\n";
}

// What a Vulkan driver keeps in its globals would look lost once it was unloaded.
extern "C" int dlclose(void* /*library*/) {
    return 0;
}

extern "C" const char* __tsan_default_options() {
    return "exitcode=66:allocator_may_return_null=1:ignore_noninstrumented_modules=1";
}
