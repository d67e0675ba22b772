#pragma once

// Hints to the kernel about the calling thread. They need no privilege, and matter when threads
// outnumber cores.
namespace spillway {

// For a thread that works in short bursts while clients wait: it goes before the thread that is
// running. Linux heeds this from 6.12 on.
void prefer_prompt_wakeups();

}  // namespace spillway
