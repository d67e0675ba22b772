#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tools/spillway/report.h"

// How a group declares its part of the command line. Only main.cpp sees CLI11, whose headers are
// slow to compile.
namespace spillway::tool {

struct Option {
  // "--dir" or "-n,--count", or "FILE" for an argument that goes by position.
  std::string name;
  std::string help;
  // What it holds at first is the default. A bool makes it a flag, and a vector lets it repeat. A
  // ByteCount is given as in a config file: "256mb".
  std::variant<bool*, std::string*, std::optional<std::string>*, std::vector<std::string>*,
               std::uint64_t*, std::optional<std::uint64_t>*, std::vector<std::uint64_t>*,
               ByteCount*>
      target;
  bool required = false;
  // If there are any, a text must be one of them. It may come in any case.
  std::vector<std::string> choices;
};

// Either a group, which has subcommands, or a command, which has `report` or `write`. These own
// what the options point at, usually through a shared_ptr. What they throw goes to standard error,
// and the exit code is 1.
struct Command {
  std::string name;
  std::string summary;
  // Whole command lines.
  std::vector<std::string> examples;
  std::vector<Option> options;
  // Gives the command a --json flag.
  std::function<Report()> report;
  // For a command that streams to standard output by itself.
  std::function<void()> write;
  std::vector<Command> subcommands;
};

}  // namespace spillway::tool
