#include "values/filters/cells.h"

#include <algorithm>
#include <string_view>

namespace spillway {

const char* Cells::read(std::size_t index) {
  const Cell& cell = locate(index);
  if (cell.state == State::kMissing) return ChunkedBytes::kZeros.data();
  return bytes_of(cell.page).data() + cell.start + cell.address.offset;
}

char* Cells::edit(std::size_t index) {
  if (locate(index).state == State::kMissing) {
    array_.add_chunk(cells_[index].address.chunk);
    for (Cell& moved : cells_) moved = {.address = moved.address};
  }
  const Cell& cell = locate(index);
  Body& body = array_.body();
  char* const head = body.resize_head(body.head().bytes.size());
  char* const page = cell.page == kHead ? head : body.edit_page(cell.page).data();
  return page + cell.start + cell.address.offset;
}

std::string_view Cells::bytes_of(PageNumber page) const {
  return page == kHead ? array_.body().head().bytes : array_.body().page(page);
}

Node Cells::node_at(PageNumber page) const {
  const std::string_view bytes = bytes_of(page);
  return Node(page == kHead ? bytes.substr(Cursor::root_offset(bytes)) : bytes);
}

// All searches go down in step, so that a level costs one wait for the disk.
void Cells::read_ahead() {
  Body& body = array_.body();
  for (unsigned level = node_at(kHead).level(); level > 0; --level) {
    absl::InlinedVector<PageNumber, kUsualCount> cold;
    for (Cell& cell : cells_) {
      const Node node = node_at(cell.page);
      cell.page = node.link(node.child_for(ChunkKey(cell.address.chunk))).page;
      if (!body.has_in_memory(cell.page) && std::ranges::count(cold, cell.page) == 0) {
        cold.push_back(cell.page);
      }
    }
    if (!cold.empty()) body.read_ahead(cold);
  }
}

const Cells::Cell& Cells::locate(std::size_t index) {
  Cell& cell = cells_[index];
  if (cell.state != State::kSought) return cell;
  // A small array is one chunk, which one search finds for all.
  if (const Cell& first = cells_.front();
      first.state != State::kSought && first.address.chunk == cell.address.chunk) {
    cell = {cell.address, first.page, first.start, first.state};
    return cell;
  }

  const ChunkKey key(cell.address.chunk);
  Node node = node_at(cell.page);
  for (; node.level() > 0; node = node_at(cell.page)) {
    cell.page = node.link(node.child_for(key)).page;
  }
  const std::size_t place = node.lower_bound(key);
  if (place == node.count() || node.record(place).key != std::string_view(key)) {
    cell.state = State::kMissing;
    return cell;
  }
  const char* const page = (cell.page == kHead ? bytes_of(kHead) : node.bytes()).data();
  cell.start = static_cast<std::size_t>(node.record(place).value.data() - page);
  cell.state = State::kFound;
  return cell;
}

}  // namespace spillway
