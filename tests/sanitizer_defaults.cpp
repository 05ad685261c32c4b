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

extern "C" const char* __tsan_default_options() {
    return "exitcode=66:allocator_may_return_null=1:ignore_noninstrumented_modules=1";
}
