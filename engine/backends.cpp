#include "engine/backends.hpp"

#include "core/base/error.hpp"
#include "cpu/backend.hpp"
#include "cuda/backend.hpp"

namespace vs {

std::string BackendChoice::explain() const {
    const std::string name = backend->description();
    return fmt::format("Computing {} {}{}{}", backend->uuid() ? "with" : "on", name,
                       why_not_cuda.empty() ? "" : ", as ", why_not_cuda);
}

BackendChoice choose_backend(const BackendRequest& request) {
    if (request.name == "cpu") return {cpu::make_backend()};
    try {
        return {cuda::make_backend(request.device.value_or(0))};
    } catch (const Error& error) {
        if (request.name == "cuda" || request.device) throw Error("cannot use CUDA: {}", error.what());
        return {cpu::make_backend(), error.what()};
    }
}

}  // namespace vs
