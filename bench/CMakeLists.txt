add_library(vs_bench INTERFACE)
