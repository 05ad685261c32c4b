#include "core/base/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cctype>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace vs {
namespace {

int close_file(std::FILE* file) {
    return std::fclose(file);
}

int leave_open(std::FILE* /*file*/) {
    return 0;
}

/// Where a chain of symbolic links ends, whether or not a file is there yet.
Path end_of_links(Path path) {
    std::error_code error;
    for (int hops = 0; hops < 40 && is_symlink(path, error); ++hops) {
        path = path.parent_path() / read_symlink(path, error);
    }
    return path;
}

}  // namespace

std::string describe_errno(int code) {
    std::string words = std::generic_category().message(code);
    words[0] = static_cast<char>(std::tolower(words[0]));
    return words;
}

std::string extension_of(const Path& file) {
    return lower_case(file.extension().string());
}

std::string read_file(const Path& path, std::size_t limit) {
    const auto failure = [&](const std::string& cause) { return Error("cannot read {}: {}", path.string(), cause); };
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) throw failure(describe_errno(errno));
    if (S_ISDIR(status.st_mode)) throw failure("it is a folder");
    if (!S_ISREG(status.st_mode)) throw failure("it is not a regular file");

    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), close_file);
    // A file that was saved meanwhile has another size.
    if (!file || fstat(fileno(file.get()), &status) != 0) throw failure(describe_errno(errno));
    const auto size = static_cast<std::size_t>(status.st_size);
    if (size > limit) throw failure(fmt::format("it has {} bytes, and the limit is {}", size, limit));
    std::string contents(size, '\0');
    contents.resize(std::fread(contents.data(), 1, size, file.get()));
    if (std::ferror(file.get()) != 0) throw failure(describe_errno(errno));
    return contents;
}

OutputFile::OutputFile(Path path, Readers readers) : path_(std::move(path)) {
    if (path_.empty()) throw Error("the name of the file to write is empty");
    if (path_ == "-" || path_ == "/dev/stdout") {
        file_ = {stdout, leave_open};
        return;
    }
    struct stat old {};
    const bool exists = stat(path_.c_str(), &old) == 0;
    if (!exists && errno != ENOENT) fail();
    if (exists && !S_ISREG(old.st_mode)) {
        file_ = {std::fopen(path_.c_str(), "wbe"), close_file};
        if (!file_) fail();
        return;
    }
    if (exists && access(path_.c_str(), W_OK) != 0) fail();

    static std::atomic<unsigned> serial;
    target_ = end_of_links(path_);
    // It is never wider than this, as whoever opens it early can read what is written later.
    const bool is_private = readers == Readers::owner_alone;
    const mode_t mode = is_private ? 0600U : (exists ? old.st_mode & 0777U : 0666U);
    int descriptor = -1;
    while (descriptor < 0) {
        temporary_ = target_.parent_path() / fmt::format(".voxelscope-{}-{}.part", getpid(), serial++);
        descriptor = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (descriptor < 0 && errno != EEXIST) fail();
    }
    if (exists || is_private) fchmod(descriptor, mode);  // whatever the umask
    file_ = {fdopen(descriptor, "wb"), close_file};
    if (!file_) throw std::bad_alloc();
}

OutputFile::~OutputFile() {
    if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::fail() const {
    const int code = errno;
    throw Error("cannot write {}: {}", path_ == "-" ? "to standard output" : path_.string(),
                code == ENOENT ? "its folder does not exist" : describe_errno(code));
}

void OutputFile::write(std::span<const std::byte> bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail();
}

void OutputFile::seek(std::int64_t offset) {
    if (fseeko(file_.get(), offset, SEEK_SET) != 0) fail();
}

void OutputFile::commit() {
    if (std::fflush(file_.get()) != 0) fail();
    if (temporary_.empty()) return;
    if (fsync(fileno(file_.get())) != 0 || rename(temporary_.c_str(), target_.c_str()) != 0) fail();
    temporary_.clear();
}

void write_file(const Path& path, std::string_view contents) {
    OutputFile file(path);
    file.write(contents);
    file.commit();
}

}  // namespace vs
