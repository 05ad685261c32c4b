// The tables of a store. docs/store.md describes the views, which alone are public.
#pragma once

#include "store/file/sqlite.hpp"

namespace vs {

inline constexpr int store_format = 1;
/// Ids from here on go to tracks that are split off while a writer is numbering its own.
inline constexpr int first_spare_id = 1'000'000'001;

/// Whether the file starts as a store does.
bool is_store(const Path& file);
/// Makes an empty store appear in one step. Only the holder of its WriterLock may call this.
void create_store(const Path& file);
/// Throws an Error if the file is missing, is no store, or is of a later format.
sql::Database open_store(const Path& file);

/// Gives the views the columns that `--tracks` and `--summary` would have.
void shape_views(sql::Database& database, bool has_site, bool has_utc);

/// The table `fact` holds what there is only one of.
std::optional<double> fact(sql::Database& database, std::string_view name);
template <class Value>
void set_fact(sql::Database& database, std::string_view name, const Value& value) {
    database.run("INSERT OR REPLACE INTO fact VALUES (?, ?)", name, value);
}

/// The highest that a writer has given, or a split while there was none.
int last_id(sql::Database& database);

}  // namespace vs
