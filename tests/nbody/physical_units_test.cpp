#include "src/nbody/input/physical_units.hpp"

#include <fmt/format.h>

#include "src/nbody/input/body_file.hpp"
#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

struct Converted {
  Bodies bodies;
  std::optional<UnitSystem> system;
};

/// A body whose seven numbers are all 1, and another.
Converted convert(const std::string& header, std::optional<double> gravity = {},
                  const std::vector<std::string>& columns = {}) {
  BodyFile file = parse_body_file(header + "\n1,1,1,1,1,1,1\n2,0,0,0,0,0,0\n", "f", columns);
  auto system = convert_to_one_system(file.bodies, file.units, gravity, "f");
  return {file.bodies, system};
}

std::string header(const char* mass, const char* length, const char* velocity) {
  return fmt::format("m [{0}],x [{1}],y [{1}],z [{1}],vx [{2}],vy [{2}],vz [{2}]", mass, length,
                     velocity);
}

TEST(PhysicalUnits, GIsThePublishedOne) {
  constexpr double kGauss = 0.01720209895;
  EXPECT_NEAR(convert(header("Msun", "AU", "AU/day")).system.value().gravity / (kGauss * kGauss), 1,
              1e-9);
  EXPECT_DOUBLE_EQ(convert(header("kg", "m", "m/s")).system.value().gravity, 6.6743e-11);
  EXPECT_DOUBLE_EQ(convert(header("g", "cm", "cm/s")).system.value().gravity, 6.6743e-8);
  EXPECT_NEAR(convert(header("Msun", "AU", "AU/yr")).system.value().gravity, 39.4769, 1e-4);
  EXPECT_NEAR(convert(header("Msun", "pc", "pc/Myr")).system.value().gravity, 4.4985e-3, 1e-7);
}

TEST(PhysicalUnits, EverySpellingGivesTheSameBodies) {
  for (const std::string& names :
       {header("Msun", "AU", "km/s"), header("solar masses", "au", "km s^-1"),
        header("M☉", "AU", "km s⁻¹"), header("M_sun", "AU", "kilometres per second"),
        std::string("mass_msun,x_au,y_au,z_au,vx_km_s,vy_kms,vz_km/s"),
        std::string("M_sun,x/AU,y (AU),z,vx/(km/s),vy in km/s,vz")}) {
    const Converted found = convert(names);
    EXPECT_EQ(found.bodies[0].position, (Vector3{1, 1, 1})) << names;
    for (const double speed : found.bodies[0].velocity)
      EXPECT_DOUBLE_EQ(speed, 1 / 149'597'870.7) << names;
    EXPECT_EQ(found.system.value().velocity, "AU/s");
  }
}

TEST(PhysicalUnits, AxesAreConvertedToThoseOfX) {
  const Body body = convert("m [kg],x [km],y [m],z [AU],vx [km/s],vy [m/s],vz [km/h]").bodies[0];
  EXPECT_THAT(body.position,
              testing::Pointwise(testing::DoubleEq(), Vector3{1, 1e-3, 149'597'870.7}));
  EXPECT_THAT(body.velocity, testing::Pointwise(testing::DoubleEq(), Vector3{1, 1e-3, 1 / 3600.0}));
}

TEST(PhysicalUnits, AGivenGMustFitThem) {
  EXPECT_EQ(convert(header("kg", "m", "m/s"), 6.67e-11).system.value().gravity, 6.67e-11);
  const Converted stellar = convert(header("Msun", "pc", "km/s"), 4.30091e-3);
  EXPECT_EQ(stellar.bodies[0].velocity, (Vector3{1, 1, 1}));
  EXPECT_NEAR(stellar.system.value().time_seconds, 3.0856776e13, 1e6);
  for (const double gravity : {1.0, 39.478}) {
    EXPECT_THAT(error_of([&] { convert(header("Msun", "AU", "km/s"), gravity); }),
                HasSubstr("does not fit the units"));
  }
}

TEST(PhysicalUnits, UnknownOrMissingOnesAreRefused) {
  const auto refusal = [](const std::string& names, std::optional<double> gravity = {}) {
    return error_of([&] { convert(names, gravity); });
  };
  EXPECT_THAT(refusal(header("1e24 kg", "m", "m/s"), 1), HasSubstr("'1e24 kg' of mass"));
  EXPECT_THAT(refusal(header("kg", "miles", "m/s")), HasSubstr("'miles' of x"));
  EXPECT_THAT(refusal(header("kg", "m", "km")), HasSubstr("'km' of vx"));
  EXPECT_THAT(refusal(header("kg", "", "")), HasSubstr("G cannot be derived"));
  EXPECT_THAT(refusal(header("", "AU", "km/s"), 39.478), HasSubstr("no unit for the masses"));
  EXPECT_THAT(refusal("m,x [AU],y [km],z [pc],vx,vy,vz", 1), HasSubstr("different units"));
  EXPECT_EQ(refusal(header("kg", "", ""), 6.67e-11), "no error");
  EXPECT_FALSE(convert(header("N-body", "-", "code units")).system);
}

TEST(PhysicalUnits, NamingTheColumnsKeepsTheHeadersUnits) {
  const std::vector<std::string> plain{"m", "x", "y", "z", "vx", "vy", "vz"};
  for (const std::string& names :
       {header("Msun", "AU", "km/s"),
        std::string("w [Msun],a [AU],b [AU],c [AU],U [km/s],V [km/s],W [km/s]")})
    EXPECT_EQ(convert(names, {}, plain).system.value().velocity, "AU/s");
  EXPECT_FALSE(convert(header("stone", "miles", "mph"), 2, plain).system);
}

TEST(PhysicalUnits, ASavedStateReadsBackWithItsUnitsAndBits) {
  const Converted first = convert(header("Msun", "AU", "km/s"));
  BodyFile file = parse_body_file(format_body_file(first.bodies, first.system), "f", {});
  EXPECT_EQ(convert_to_one_system(file.bodies, file.units, {}, "f").value().gravity,
            first.system.value().gravity);
  EXPECT_EQ(file.bodies, first.bodies);
}

}  // namespace
}  // namespace nbodymark::test
