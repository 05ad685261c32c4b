add_library(vs_bench STATIC baseline_cpu.cpp bench.cpp cases.cpp dense.cpp
                            stand.cpp verify.cpp whole.cpp workload.cpp)
target_link_libraries(vs_bench PUBLIC vs_core PRIVATE vs_pipeline imgui)
if(VOXELSCOPE_HAS_CUDA)
    target_sources(vs_bench PRIVATE baseline_cuda.cu)
    target_link_libraries(vs_bench PRIVATE vs_cuda vs_cuda_toolkit)
else()
    target_sources(vs_bench PRIVATE baseline_absent.cpp)
endif()
