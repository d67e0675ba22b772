#pragma once

#include <cstdint>

namespace spillway {

// How far a client has come when the engine stops serving it.
enum class Served : std::uint8_t {
  // Every whole request has run.
  kNeedsInput,
  // It has many replies to send, and should be served again once the others have had their turn.
  // Until then its input must stay as it is.
  kYielded,
  // It will be resumed. Until then its input must stay as it is.
  kWaiting,
  // The same, but perhaps for ever: the engine must be told if the client goes away.
  kBlocked,
  // Nothing more will run: close it once its replies are sent.
  kFinished,
};

}  // namespace spillway
