#pragma once

#include <string>
#include <string_view>

// Users' bytes, made safe for each place where they are shown. docs/tools.md has the rules.
namespace spillway::tool {

// For a terminal. UTF-8 text stays as it is. Control characters, invisible ones and bytes that are
// not UTF-8 become \xNN, and a backslash becomes two.
void append_printable(std::string& out, std::string_view bytes);
std::string printable(std::string_view bytes);
// The same, but backslashes stay single: for a message in which names are quoted already.
std::string printable_message(std::string_view message);

// A JSON string if the bytes are UTF-8, and otherwise {"base64":"..."}.
void append_json(std::string& out, std::string_view bytes);

// A CSV cell is `printable` text in which a double quote is \x22, as is the first character of
// what a spreadsheet would take for a formula.
void append_csv(std::string& out, std::string_view bytes);
// The same for a cell that comes in pieces, around which the caller puts double quotes.
void append_csv_piece(std::string& out, std::string_view piece, bool first);

}  // namespace spillway::tool
