#include <string>

#include "../conversation.h"

namespace spillway {
namespace {

// The figures are those of Redis 8.8.
class GeoTest : public CommandTest {
 protected:
  void add_cities() {
    run("GEOADD cities 2.3522 48.8566 paris -0.1276 51.5072 london 4.9041 52.3676 amsterdam "
        "13.405 52.52 berlin");
    take_log();
  }
  Reply near_brussels(const std::string& rest) {
    return run("GEOSEARCH cities FROMLONLAT 4.35 50.85 " + rest);
  }

  const Reply paris = Reply::bulks({"2.35219806432724", "48.8565995303493"});
};
SPILLWAY_TEST_IN_EVERY_MODE(GeoTest);

TEST_P(GeoTest, AddIsLoggedAsZaddIfItChangesAnything) {
  EXPECT_EQ(run("GEOADD cities CH 2.3522 48.8566 paris"), Reply::integer(1));
  EXPECT_EQ(run("GEOADD cities 2.3522 48.8566 paris"), Reply::integer(0));
  EXPECT_EQ(run("GEOADD cities NX 0 0 paris"), Reply::integer(0));
  EXPECT_EQ(run("GEOADD cities XX 0 0 nowhere"), Reply::integer(0));
  EXPECT_THAT(take_log(), ElementsAre("ZADD cities CH 3663832779122514 paris"));
}

TEST_P(GeoTest, OneBadPlaceAddsNone) {
  EXPECT_EQ(run("GEOADD cities 1 2 a 0 86 b"),
            Reply::error("ERR invalid longitude,latitude pair 0.000000,86.000000"));
  EXPECT_EQ(run("GEOADD cities 1 2 a 3"), kSyntaxError);
  EXPECT_EQ(run("GEOADD cities CH CH CH"), kSyntaxError);
  EXPECT_EQ(run("EXISTS cities"), Reply::integer(0));
}

TEST_P(GeoTest, MembersHavePositionsHashesAndDistances) {
  add_cities();
  EXPECT_EQ(run("GEOPOS cities paris rome"), Reply::array({paris, Reply::null_array()}));
  EXPECT_EQ(run("GEOHASH cities paris rome"),
            Reply::array({Reply::bulk("u09tvw0f640"), Reply::null()}));
  EXPECT_EQ(run("GEODIST cities paris london"), Reply::bulk("343626.8434"));
  EXPECT_EQ(run("GEODIST cities paris london MI"), Reply::bulk("213.5204"));
  EXPECT_EQ(run("GEODIST cities paris rome"), Reply::null());
}

TEST_P(GeoTest, SearchIsSortedOnRequestOrByCount) {
  add_cities();
  EXPECT_EQ(near_brussels("BYRADIUS 400 km"), Reply::bulks({"paris", "amsterdam", "london"}));
  EXPECT_EQ(near_brussels("BYRADIUS 400 km DESC"), Reply::bulks({"london", "paris", "amsterdam"}));
  EXPECT_EQ(near_brussels("BYRADIUS 400 km COUNT 1"), Reply::bulks({"amsterdam"}));
  EXPECT_EQ(near_brussels("BYRADIUS 400 km COUNT 1 ANY"), Reply::bulks({"paris"}));
  EXPECT_EQ(near_brussels("BYBOX 400 500 km ASC"), Reply::bulks({"amsterdam", "paris"}));
}

TEST_P(GeoTest, DetailsComeInOneOrder) {
  add_cities();
  EXPECT_EQ(run("GEORADIUSBYMEMBER_RO cities paris 0 m WITHCOORD WITHHASH WITHDIST"),
            Reply::array({Reply::array({Reply::bulk("paris"), Reply::bulk("0.0000"),
                                        Reply::integer(3663832779122514), paris})}));
}

TEST_P(GeoTest, SearchCrossesTheDateLine) {
  run("GEOADD sea 179.99 0 west -179.99 0 east");
  EXPECT_EQ(run("GEOSEARCH sea FROMMEMBER west BYRADIUS 3 km ASC"), Reply::bulks({"west", "east"}));
}

TEST_P(GeoTest, StoreReplacesAnyKeyAndAnEmptyResultDeletesIt) {
  add_cities();
  run("SET near text EX 100");
  EXPECT_EQ(run("GEORADIUS cities 4.35 50.85 300 km STOREDIST near"), Reply::integer(2));
  EXPECT_EQ(run("ZRANGE near 0 -1 WITHSCORES"),
            Reply::bulks({"amsterdam", "173.08036773286568", "paris", "263.95609430271804"}));
  EXPECT_EQ(run("TTL near"), Reply::integer(-1));
  EXPECT_EQ(run("GEOSEARCHSTORE near missing FROMMEMBER a BYRADIUS 1 m"), Reply::integer(0));
  EXPECT_EQ(run("EXISTS near"), Reply::integer(0));
}

TEST_P(GeoTest, StoreThatCountCutsLogsWhichMembersItKept) {
  run("GEOADD shops 2.3522 48.8566 a 2.3522 48.8566 b");
  take_log();
  EXPECT_EQ(run("GEOSEARCHSTORE shops shops FROMMEMBER b BYRADIUS 1 m COUNT 1"), Reply::integer(1));
  EXPECT_THAT(take_log(),
              ElementsAre("MULTI", "DEL shops", "ZADD shops 3663832779122514 a", "EXEC"));
}

}  // namespace
}  // namespace spillway
