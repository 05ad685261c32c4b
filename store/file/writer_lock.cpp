#include "store/file/writer_lock.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "core/base/error.hpp"

namespace vs {

Path side_file(const Path& store, const char* ending) {
    std::error_code error;
    const Path real = weakly_canonical(absolute(store), error);
    return (error ? store : real).string() + ending;
}

std::unique_ptr<WriterLock> WriterLock::take(const Path& store) {
    const Path file = side_file(store, "-lock");
    for (;;) {
        const int descriptor = open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (descriptor < 0) throw Error("cannot write {}: {}", store.string(), describe_errno(errno));
        struct flock whole {
            .l_type = F_WRLCK
        };
        const int fault = fcntl(descriptor, F_OFD_SETLK, &whole) == 0 ? 0 : errno;
        struct stat held {};
        // The holder before may have removed the file after it was opened here.
        if (fault == 0 && fstat(descriptor, &held) == 0 && held.st_nlink > 0)
            return std::make_unique<WriterLock>(file, descriptor);
        close(descriptor);
        if (fault == EAGAIN || fault == EACCES) return nullptr;
        if (fault != 0) throw Error("cannot lock {}: {}", store.string(), describe_errno(fault));
    }
}

bool WriterLock::is_held(const Path& store) {
    const int descriptor = open(side_file(store, "-lock").c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return false;
    struct flock whole {
        .l_type = F_RDLCK
    };
    const bool is_locked = fcntl(descriptor, F_OFD_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
    close(descriptor);
    return is_locked;
}

WriterLock::~WriterLock() {
    unlink(file_.c_str());
    close(descriptor_);
}

}  // namespace vs
