#pragma once

#include "storage/rdb/module_items.h"
#include "values/body.h"

// The RedisBloom types, as that module saves them. Each fills a body that has no value yet.
namespace spillway::loader {

void load_bloom_filter(rdb::ModuleReader& items, Body& body);
void load_cuckoo_filter(rdb::ModuleReader& items, Body& body);
void load_count_min_sketch(rdb::ModuleReader& items, Body& body);
void load_top_k(rdb::ModuleReader& items, Body& body);

}  // namespace spillway::loader
