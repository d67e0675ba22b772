// The server ends by std::quick_exit with all its data alive, where LeakSanitizer would not look.

#include <cstdlib>

extern "C" void __lsan_do_leak_check();

// A table keeps an entry's address shifted, so live entries seem lost. Leaked ones show in the
// tests that destroy their engine.
extern "C" const char* __lsan_default_suppressions() {
  return "leak:spillway::Entry::create\nleak:spillway::allocator::relocate\n";
}

namespace {

[[maybe_unused]] const int kRegistered = std::at_quick_exit(__lsan_do_leak_check);

}  // namespace
