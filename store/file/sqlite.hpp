// Owners for SQLite's handles. Each fault is an Error that names the file.
#pragma once

#include <map>
#include <optional>
#include <type_traits>

#include "core/base/camera_set.hpp"
#include "core/base/files.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace vs::sql {

class Database;

/// The rows of one statement. It must end before the same statement is run again.
class Rows {
public:
    Rows(const Database& database, sqlite3_stmt* statement) : database_(database), statement_(statement) {}
    Rows(Rows&& other) noexcept;
    Rows& operator=(Rows&&) = delete;
    ~Rows();

    /// Values are copied.
    template <class Value>
    void bind(const Value& value) {
        if constexpr (std::is_floating_point_v<Value>) {
            bind_real(value);
        } else if constexpr (std::is_integral_v<Value> || std::is_enum_v<Value>) {
            bind_whole(static_cast<std::int64_t>(value));
        } else if constexpr (std::is_same_v<Value, CameraSet>) {
            bind_cameras(value);
        } else if constexpr (std::is_convertible_v<Value, std::string_view>) {
            bind_text(value);
        } else if constexpr (std::is_convertible_v<Value, std::span<const std::byte>>) {
            bind_bytes(value);
        } else {
            value ? bind(*value) : bind_null();
        }
    }

    template <class... Values>
    void bind_all(const Values&... values) {
        (bind(values), ...);
    }

    /// Goes to the next row, or the first.
    bool next();
    // Each of these reads the next column. NULL is 0, or empty.
    double real();
    std::int64_t whole();
    int number() { return static_cast<int>(whole()); }
    float single() { return static_cast<float>(real()); }
    std::optional<double> real_or_none();
    std::string text();
    /// They last until next().
    std::span<const std::byte> bytes();
    /// A set of the first 32 cameras is a number with bit n for camera n. Any other is those bits as a blob, from the
    /// lowest byte up.
    CameraSet cameras();

private:
    void bind_real(double value);
    void bind_whole(std::int64_t value);
    void bind_text(std::string_view value);
    void bind_bytes(std::span<const std::byte> value);
    void bind_cameras(CameraSet value);
    void bind_null();

    const Database& database_;
    sqlite3_stmt* statement_;
    int bound_ = 0, column_ = 0;
};

/// One connection, for one thread at a time.
class Database {
public:
    enum class Access : std::uint8_t {
        create,
        existing,    ///< Only for reading if the file is write-protected.
        unchanging,  ///< For reading, in a folder where SQLite cannot make its side files.
    };

    Database(const Path& file, Access access);

    /// Statements that have no values.
    void execute(const std::string& script);
    /// One statement with a value for each `?`. It is compiled once.
    template <class... Values>
    [[nodiscard]] Rows query(std::string_view statement, const Values&... values) {
        Rows rows(*this, compiled(statement));
        rows.bind_all(values...);
        return rows;
    }
    /// Returns how many rows it has changed.
    template <class... Values>
    int run(std::string_view statement, const Values&... values) {
        query(statement, values...).next();
        return changes();
    }
    /// The first column of the first row; nothing if there is none, or it is NULL.
    template <class... Values>
    std::optional<double> value(std::string_view statement, const Values&... values) {
        Rows rows = query(statement, values...);
        return rows.next() ? rows.real_or_none() : std::nullopt;
    }

    [[nodiscard]] const Path& file() const { return file_; }
    [[nodiscard]] bool is_in_transaction() const;
    [[noreturn]] void fail() const;

private:
    friend class Transaction;

    sqlite3_stmt* compiled(std::string_view statement);
    [[nodiscard]] int changes() const;

    Path file_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
    std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>, std::less<>> statements_;
};

/// What happens during its life is undone unless it is committed. Within another, it does nothing.
class Transaction {
public:
    enum class Kind : std::uint8_t {
        read,   ///< Everything is seen as it was at one instant.
        write,  ///< Waits for its turn, for some seconds at most.
    };

    Transaction(Database& database, Kind kind);
    ~Transaction();
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;

    void commit();

private:
    Database& database_;
    bool is_open_;
};

}  // namespace vs::sql
