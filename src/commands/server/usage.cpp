#include "commands/server/usage.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

#include "spillway/text.h"

namespace spillway {
namespace {

using Kind = Parameter::Kind;
using Parameters = std::vector<Parameter>;
// A word, a bar, or all that lies within a pair of brackets, with those.
using Piece = std::string_view;
using Pieces = std::span<const Piece>;

constexpr std::string_view kOpening = "[<(";
constexpr std::string_view kClosing = "]>)";

bool among(std::string_view marks, char c) { return marks.find(c) != std::string_view::npos; }

// An opening bracket before a blank or a bar is a word, and so is a closing one that closes
// nothing.
std::size_t piece_size(std::string_view text) {
  if (text.front() == '|') return 1;
  std::string awaited;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (awaited.empty() && at > 0 && among(" |[<", c)) return at;
    if (among(kOpening, c) && at + 1 < text.size() && !among(" |", text[at + 1])) {
      awaited += kClosing[kOpening.find(c)];
    } else if (!awaited.empty() && c == awaited.back()) {
      awaited.pop_back();
      if (awaited.empty()) return at + 1;
    }
  }
  return text.size();
}

std::vector<Piece> split(std::string_view text) {
  std::vector<Piece> pieces;
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    if (text.empty()) return pieces;
    pieces.push_back(text.substr(0, piece_size(text)));
    text.remove_prefix(pieces.back().size());
  }
}

bool is_bracketed(Piece piece) { return piece.size() > 2 && among(kOpening, piece.front()); }
std::string_view inside(Piece piece) { return piece.substr(1, piece.size() - 2); }

Parameter group(Kind kind, Parameters parts) {
  if (parts.size() == 1) return std::move(parts.front());
  std::string name;
  for (const Parameter& part : parts) {
    if (!name.empty()) name += kind == Kind::kChoice ? "-or-" : "-";
    name += part.name;
  }
  return {.kind = kind, .name = std::move(name), .parts = std::move(parts)};
}

// Makes each plain word the token of what must follow it.
Parameters with_tokens(Parameters plain) {
  Parameters joined;
  for (Parameter& next : plain) {
    const Parameter* const last = joined.empty() ? nullptr : &joined.back();
    if (last != nullptr && last->kind == Kind::kWord && !last->optional && !last->repeats &&
        next.token.empty() && !next.optional) {
      next.token = last->token;
      joined.pop_back();
    }
    joined.push_back(std::move(next));
  }
  return joined;
}

Parameter repeated(Parameter parameter) {
  parameter.repeats = true;
  parameter.token_repeats = parameter.kind != Kind::kWord && !parameter.token.empty();
  return parameter;
}

Parameter read_group(Pieces pieces);

Parameter read_piece(Piece piece) {
  if (!is_bracketed(piece)) {
    return {.kind = Kind::kWord, .name = to_lower(piece), .token = std::string(piece)};
  }
  const std::vector<Piece> pieces = split(inside(piece));
  if (piece.front() == '<' && pieces.size() == 1 && !is_bracketed(pieces.front())) {
    return {.name = std::string(pieces.front())};
  }
  Parameter parameter = read_group(pieces);
  parameter.optional = parameter.optional || piece.front() == '[';
  return parameter;
}

// How many of the pieces before it are what `piece` repeats, as in "<a> <b> [<a> <b> ...]".
std::size_t repeated_by(Piece piece, Pieces before) {
  if (piece.front() != '[' || !piece.ends_with("...]")) return 0;
  const std::vector<Piece> pieces = split(inside(piece));
  const Pieces body = Pieces(pieces).first(pieces.size() - 1);
  return body.size() <= before.size() && std::ranges::equal(body, before.last(body.size()))
             ? body.size()
             : 0;
}

// From the end, where a repetition shows.
Parameters read_sequence(Pieces pieces) {
  Parameters read;
  while (!pieces.empty()) {
    const Piece last = pieces.back();
    pieces = pieces.first(pieces.size() - 1);
    const std::size_t repeats = last == "..." ? 1 : repeated_by(last, pieces);
    std::size_t taken = std::min(repeats, pieces.size());
    if (taken > 0) {
      read.push_back(repeated(read_group(pieces.last(taken))));
    } else {
      Parameters choices = {read_piece(last)};
      for (; taken + 2 <= pieces.size() && pieces[pieces.size() - taken - 1] == "|"; taken += 2) {
        choices.insert(choices.begin(), read_piece(pieces[pieces.size() - taken - 2]));
      }
      read.push_back(group(Kind::kChoice, std::move(choices)));
    }
    pieces = pieces.first(pieces.size() - taken);
  }
  std::ranges::reverse(read);
  return with_tokens(std::move(read));
}

Parameter read_group(Pieces pieces) {
  if (pieces.size() > 1 && pieces.back() == "...") {
    return repeated(read_group(pieces.first(pieces.size() - 1)));
  }
  Parameters choices;
  while (!pieces.empty()) {
    const auto size = static_cast<std::size_t>(std::ranges::find(pieces, "|") - pieces.begin());
    choices.push_back(group(Kind::kBlock, read_sequence(pieces.first(size))));
    pieces = pieces.subspan(std::min(size + 1, pieces.size()));
  }
  return group(Kind::kChoice, std::move(choices));
}

}  // namespace

std::vector<Parameter> parse_usage(std::string_view usage) { return read_sequence(split(usage)); }

}  // namespace spillway
