#pragma once

#include <cstdint>

#include "commands/zset/doubles.h"
#include "spillway/resp/reply_writer.h"
#include "values/zset/sorted_set.h"

namespace spillway {

// An array of a sorted set's elements.
class ElementArray {
 public:
  enum class Shape : std::uint8_t {
    kMembers,
    // Members and scores take turns.
    kFlat,
    kPairs,
  };

  // What the option WITHSCORES makes of it.
  static Shape shape_for(const resp::ReplyWriter& reply, bool with_scores) {
    if (!with_scores) return Shape::kMembers;
    return reply.resp3() ? Shape::kPairs : Shape::kFlat;
  }

  // Starts an array, to which `count` elements must then be added.
  ElementArray(resp::ReplyWriter& reply, Shape shape, std::uint64_t count)
      : reply_(reply), shape_(shape) {
    reply.array(shape == Shape::kFlat ? 2 * count : count);
  }

  void add(SortedSet::Element element) {
    if (shape_ == Shape::kPairs) reply_.array(2);
    reply_.bulk(element.member());
    if (shape_ != Shape::kMembers) reply_double(reply_, element.score());
  }

 private:
  resp::ReplyWriter& reply_;
  Shape shape_;
};

}  // namespace spillway
