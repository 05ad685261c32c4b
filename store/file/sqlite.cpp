#include "store/file/sqlite.hpp"

#include <sqlite3.h>

#include <utility>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace vs::sql {
namespace {

constexpr int patience_ms = 10'000;

/// Always a URI, so that no file's name can pass for one.
std::string uri_of(const Path& file, Database::Access access) {
    const std::string path = replaced(replaced(replaced(absolute(file).string(), "%", "%25"), "?", "%3F"), "#", "%23");
    return "file://" + path + (access == Database::Access::unchanging ? "?immutable=1" : "");
}

}  // namespace

Rows::Rows(Rows&& other) noexcept
    : database_(other.database_), statement_(std::exchange(other.statement_, nullptr)), bound_(other.bound_) {}

Rows::~Rows() {
    sqlite3_reset(statement_);
}

void Rows::bind_real(double value) {
    sqlite3_bind_double(statement_, ++bound_, value);
}

void Rows::bind_whole(std::int64_t value) {
    sqlite3_bind_int64(statement_, ++bound_, value);
}

void Rows::bind_text(std::string_view value) {
    const char* letters = value.empty() ? "" : value.data();
    if (sqlite3_bind_text64(statement_, ++bound_, letters, value.size(), SQLITE_TRANSIENT, SQLITE_UTF8) != SQLITE_OK)
        database_.fail();
}

void Rows::bind_bytes(std::span<const std::byte> value) {
    if (sqlite3_bind_blob64(statement_, ++bound_, value.data(), value.size(), SQLITE_TRANSIENT) != SQLITE_OK)
        database_.fail();
}

void Rows::bind_cameras(CameraSet value) {
    value == CameraSet(value.words[0]) ? bind_whole(value.words[0]) : bind_bytes(std::as_bytes(std::span(value.words)));
}

void Rows::bind_null() {
    sqlite3_bind_null(statement_, ++bound_);
}

bool Rows::next() {
    column_ = 0;
    const int result = sqlite3_step(statement_);
    if (result != SQLITE_ROW && result != SQLITE_DONE) database_.fail();
    return result == SQLITE_ROW;
}

double Rows::real() {
    return sqlite3_column_double(statement_, column_++);
}

std::int64_t Rows::whole() {
    return sqlite3_column_int64(statement_, column_++);
}

std::optional<double> Rows::real_or_none() {
    const bool is_null = sqlite3_column_type(statement_, column_) == SQLITE_NULL;
    const double value = real();
    return is_null ? std::nullopt : std::optional(value);
}

std::string Rows::text() {
    const std::span<const std::byte> letters = bytes();
    return letters.empty() ? std::string() : std::string(reinterpret_cast<const char*>(letters.data()), letters.size());
}

std::span<const std::byte> Rows::bytes() {
    const auto* start = static_cast<const std::byte*>(sqlite3_column_blob(statement_, column_));
    return {start, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column_++))};
}

CameraSet Rows::cameras() {
    if (sqlite3_column_type(statement_, column_) != SQLITE_BLOB) return CameraSet(static_cast<std::uint32_t>(whole()));
    CameraSet cameras;
    const std::span<const std::byte> stored = bytes();
    std::copy_n(stored.begin(), std::min(stored.size(), sizeof cameras.words),
                std::as_writable_bytes(std::span(cameras.words)).begin());
    return cameras;
}

Database::Database(const Path& file, Access access) : file_(file), handle_(nullptr, sqlite3_close_v2) {
    const int flags = (access == Access::unchanging ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE) |
                      (access == Access::create ? SQLITE_OPEN_CREATE : 0) | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    sqlite3* handle = nullptr;
    const int result = sqlite3_open_v2(uri_of(file, access).c_str(), &handle, flags, nullptr);
    handle_.reset(handle);
    if (result != SQLITE_OK) fail();
    sqlite3_busy_timeout(handle, patience_ms);
    // The file may be a stranger's.
    sqlite3_db_config(handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
}

void Database::fail() const {
    const int code = sqlite3_errcode(handle_.get());
    const int system = code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(handle_.get()) : 0;
    throw Error("{}: {}", file_.string(), system != 0 ? describe_errno(system) : sqlite3_errmsg(handle_.get()));
}

void Database::execute(const std::string& script) {
    if (sqlite3_exec(handle_.get(), script.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) fail();
}

sqlite3_stmt* Database::compiled(std::string_view statement) {
    if (const auto known = statements_.find(statement); known != statements_.end()) return known->second.get();
    sqlite3_stmt* made = nullptr;
    if (sqlite3_prepare_v2(handle_.get(), statement.data(), static_cast<int>(statement.size()), &made, nullptr) !=
        SQLITE_OK)
        fail();
    statements_.try_emplace(std::string(statement), made, sqlite3_finalize);
    return made;
}

int Database::changes() const {
    return sqlite3_changes(handle_.get());
}

bool Database::is_in_transaction() const {
    return sqlite3_get_autocommit(handle_.get()) == 0;
}

Transaction::Transaction(Database& database, Kind kind) : database_(database), is_open_(!database.is_in_transaction()) {
    if (is_open_) database.run(kind == Kind::write ? "BEGIN IMMEDIATE" : "BEGIN");
}

Transaction::~Transaction() {
    // After some faults SQLite has rolled back already, and this one fails harmlessly.
    if (is_open_) sqlite3_exec(database_.handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void Transaction::commit() {
    if (is_open_) database_.run("COMMIT");
    is_open_ = false;
}

}  // namespace vs::sql
