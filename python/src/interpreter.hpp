// Where this module meets the interpreter: its lock, its signals, and the arrays that it lends.
#pragma once

#include <functional>

#include <pybind11/pytypes.h>

#include "python/src/array.hpp"

namespace vs::python {

/// Lets other Python threads run while it lives. It also puts back the thread's CUDA context, as other libraries take
/// their current device from that.
class Unlocked {
public:
    Unlocked();
    ~Unlocked();
    Unlocked(const Unlocked&) = delete;
    Unlocked& operator=(const Unlocked&) = delete;

private:
    void* context_;
    PyThreadState* state_;
};

/// Makes the end of the process wait for the threads that are Unlocked, which need the libraries that it unloads.
void wait_for_work_at_exit();

/// A function to call often while Unlocked. It runs Python's signal handlers, and throws what they raise.
std::function<void()> signal_checker();
/// The same on any thread, for a share that is done. It passes that on twice a second, and throws what `report` raises.
std::function<void(double)> share_reporter(pybind11::handle report);

Array borrow_buffer(const pybind11::buffer& object);
/// Takes over a DLPack capsule.
Array borrow_capsule(const pybind11::capsule& capsule);
pybind11::capsule lend_capsule(const Array& array);

/// As NumPy writes it, such as "f4".
const char* type_code(Scalar type);

}  // namespace vs::python
