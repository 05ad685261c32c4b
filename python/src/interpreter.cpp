#include "python/src/interpreter.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <thread>

#include <dlpack/dlpack.h>
#include <pybind11/pybind11.h>

namespace py = pybind11;

namespace vs::python {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::array type_codes{"i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"};
constexpr const char* fresh_capsule = "dltensor";

std::atomic<int> unlocked_threads;
thread_local int own_unlockings = 0;

/// While it shuts down, Python ends a daemon thread that asks for its lock, by unwinding the stack. That would abort
/// the process at the first destructor, so the thread stays here instead.
template <class Take>
void take_lock(const Take& take) {
    try {
        take();
    } catch (...) {
        unlocked_threads -= own_unlockings;
        for (;;) pause();
    }
}

class Locked {
public:
    Locked() {
        take_lock([this] { state_ = PyGILState_Ensure(); });
    }
    ~Locked() { PyGILState_Release(state_); }
    Locked(const Locked&) = delete;
    Locked& operator=(const Locked&) = delete;

private:
    PyGILState_STATE state_{};
};

struct Driver {
    int (*get_context)(void**) = nullptr;
    int (*set_context)(void*) = nullptr;
};

/// Empty until somebody has loaded the library. The interpreter's lock must be held.
const Driver& driver() {
    static Driver found;
    if (found.get_context != nullptr) return found;
    if (void* library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD)) {
        found.set_context = reinterpret_cast<int (*)(void*)>(dlsym(library, "cuCtxSetCurrent"));
        found.get_context = reinterpret_cast<int (*)(void**)>(dlsym(library, "cuCtxGetCurrent"));
    }
    return found;
}

void* current_context() {
    void* context = nullptr;
    return driver().get_context != nullptr && driver().get_context(&context) == 0 ? context : nullptr;
}

/// `kind` is NumPy's letter.
Scalar type_of(char kind, int bytes) {
    for (std::size_t index = 0; index < type_codes.size(); ++index) {
        if (type_codes[index][0] == kind && type_codes[index][1] - '0' == bytes) return static_cast<Scalar>(index);
    }
    throw py::type_error("its elements must be integers, or floats of 32 or 64 bits");
}

/// Calls `release` with the interpreter's lock, when the last copy of the result goes.
template <class Item, class Release>
std::shared_ptr<Item> held(Item* item, Release release) {
    return {item, [release](Item* own) {
                if (Py_IsInitialized() == 0) return;  // it is shutting down, and has no lock to give
                const Locked locked;
                const py::error_scope keeps_exception;
                release(own);
            }};
}

struct Loan {
    Array array;
    Shape strides;
    DLManagedTensor tensor{};
};

}  // namespace

Unlocked::Unlocked() : context_(current_context()) {
    ++own_unlockings;
    ++unlocked_threads;
    state_ = PyEval_SaveThread();
}

Unlocked::~Unlocked() {
    --own_unlockings;
    --unlocked_threads;
    take_lock([this] { PyEval_RestoreThread(state_); });
    if (context_ != nullptr && context_ != current_context()) driver().set_context(context_);
}

void wait_for_work_at_exit() {
    Py_AtExit([] {
        const Clock::time_point end = Clock::now() + std::chrono::seconds(10);
        while (unlocked_threads > 0 && Clock::now() < end) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    });
}

std::function<void()> signal_checker() {
    if (gettid() != getpid()) {
        // Only the main thread handles signals. Another could be asking for the lock when that has ended.
        return [] {
            if (Py_IsInitialized() == 0) throw std::runtime_error("the interpreter has ended");
        };
    }
    // Not every time: the lock can take milliseconds to get.
    return [last = Clock::now()]() mutable {
        if (Clock::now() - last < std::chrono::milliseconds(50)) return;
        const Locked locked;
        if (PyErr_CheckSignals() != 0) throw py::error_already_set();
        last = Clock::now();
    };
}

std::function<void(double)> share_reporter(py::handle report) {
    return [report, last = Clock::now()](double share) mutable {
        if (Clock::now() - last < std::chrono::milliseconds(500)) return;
        if (Py_IsInitialized() == 0) throw std::runtime_error("the interpreter has ended");
        const Locked locked;
        report(share);
        last = Clock::now();
    };
}

Array borrow_buffer(const py::buffer& object) {
    const auto info = held(new py::buffer_info(object.request()), [](py::buffer_info* own) { delete own; });
    const std::string& format = info->format;
    const bool is_native = format.size() == 1 || (format.size() == 2 && std::strchr("@=<", format[0]) != nullptr);
    const auto is_among = [&](const char* letters) {
        return is_native && std::strchr(letters, format.back()) != nullptr;
    };
    const char kind = is_among("fd") ? 'f' : (is_among("bhilq") ? 'i' : (is_among("BHILQ") ? 'u' : '?'));
    return {info,
            static_cast<std::uint8_t*>(info->ptr),
            type_of(kind, static_cast<int>(info->itemsize)),
            {info->shape.begin(), info->shape.end()},
            {info->strides.begin(), info->strides.end()}};
}

Array borrow_capsule(const py::capsule& capsule) {
    if (PyCapsule_IsValid(capsule.ptr(), fresh_capsule) == 0)
        throw py::type_error("its __dlpack__() gave no unused DLPack capsule");
    auto* managed = static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule.ptr(), fresh_capsule));
    PyCapsule_SetName(capsule.ptr(), "used_dltensor");
    const auto owner = held(managed, [](DLManagedTensor* own) {
        if (own->deleter != nullptr) own->deleter(own);
    });

    const DLTensor& tensor = managed->dl_tensor;
    const DLDeviceType place = tensor.device.device_type;
    const bool is_on_gpu = place == kDLCUDA || place == kDLCUDAManaged;
    if (!is_on_gpu && place != kDLCPU && place != kDLCUDAHost)
        throw py::type_error("it is neither on the host nor on a CUDA device");
    const bool is_plain = tensor.dtype.lanes == 1 && tensor.dtype.code <= kDLFloat && tensor.dtype.bits % 8 == 0;
    const Scalar type = type_of(is_plain ? "iuf"[tensor.dtype.code] : '?', tensor.dtype.bits / 8);
    Array array = Array::packed(owner, static_cast<std::uint8_t*>(tensor.data) + tensor.byte_offset, type,
                                {tensor.shape, tensor.shape + tensor.ndim}, is_on_gpu ? tensor.device.device_id : host);
    for (std::size_t axis = 0; tensor.strides != nullptr && axis < array.shape.size(); ++axis) {
        array.strides[axis] = static_cast<std::int64_t>(static_cast<std::uint64_t>(tensor.strides[axis]) *
                                                        static_cast<std::uint64_t>(bytes_of(type)));
    }
    return array;
}

py::capsule lend_capsule(const Array& array) {
    auto loan = std::make_unique<Loan>(Loan{array, array.strides});
    for (std::int64_t& stride : loan->strides) stride /= bytes_of(array.type);
    const char kind = type_code(array.type)[0];
    const DLDataTypeCode code = kind == 'f' ? kDLFloat : (kind == 'u' ? kDLUInt : kDLInt);
    loan->tensor = {{array.data,
                     array.gpu == host ? DLDevice{kDLCPU, 0} : DLDevice{kDLCUDA, array.gpu},
                     static_cast<int>(array.shape.size()),
                     {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * bytes_of(array.type)), 1},
                     loan->array.shape.data(),
                     loan->strides.data(),
                     0},
                    loan.get(),
                    // Freeing a GPU's memory waits for the work that the borrower has queued on it.
                    [](DLManagedTensor* own) { delete static_cast<Loan*>(own->manager_ctx); }};
    PyObject* capsule = PyCapsule_New(&loan->tensor, fresh_capsule, [](PyObject* self) {
        if (PyCapsule_IsValid(self, fresh_capsule) == 0) return;  // a borrower has renamed it
        auto* own = static_cast<DLManagedTensor*>(PyCapsule_GetPointer(self, fresh_capsule));
        own->deleter(own);
    });
    if (capsule == nullptr) throw py::error_already_set();
    std::ignore = loan.release();
    return py::reinterpret_steal<py::capsule>(capsule);
}

const char* type_code(Scalar type) {
    return type_codes.at(static_cast<std::size_t>(type));
}

}  // namespace vs::python
