#include "src/nbody/input/body_file.hpp"

#include "nbodymark/core/error.hpp"
#include "nbodymark/table/text_file.hpp"
#include "src/nbody/input/plummer.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

Bodies two_bodies() {
  return {{1.5, {0.25, -2, 3}, {4, 5, 6}}, {0.5, {7, 8, 9}, {-0.125, 0, -1e-3}}};
}

std::string refusal(const std::string& text, const std::vector<std::string>& columns = {}) {
  return error_of([&] { parse_body_file(text, "f", columns); });
}

TEST(BodyFile, EveryWayOfSavingGivesTheSameBodies) {
  for (const char* text : {
           "1.5 0.25 -2 3 4 5 6\n0.5 7 8 9 -0.125 0 -1e-3\n",
           "  1.5\t0.25\t-2\t3\t4\t5\t6\r\n\r\n0.5\t7\t8\t9\t-0.125\t0\t-1e-3",
           "-1 1.5 0.25 -2 3 4 5 6\n-1 0.5 7 8 9 -0.125 0 -1e-3\n",
           "0.15D+01 2.5d-1 -2 3 4 5 6 # first\n# between\n0.5 7 8 9 -0.125 0 -1.0D-03\n",
           "1,5;0,25;-2;3;4;5;6\n0,5;7;8;9;-0,125;0;-0,001\n",
           "mass,x,y,z,vx,vy,vz\n1.5,0.25,-2,3,4,5,6\n0.5,7,8,9,-0.125,0,-1e-3\n,,,,,,\n",
           "Run 7 of 2024\n\nName;VZ;Vy;vx;Z;Y;X;M\n\"a; "
           "b\";6;5;4;3;-2;0,25;1,5\nc;-0,001;0;-0,125;9;8;7;0,5\n",
           "# x (pc) y (pc) z (pc) vx [km/s] vy [km/s] vz [km/s] m (solar masses)\n#\n0.25 -2 3 4 "
           "5 6 1.5\n7 8 9 -0.125 0 -1e-3 0.5\n",
           "Two stars\n2 0.0  ! bodies, time\n# x y z vx vy vz m\n0.25 -2 3 4 5 6 1.5\n7 8 9 "
           "-0.125 0 -1e-3 0.5\n",
           "2;;;;;;\r\n0,5;;;;;;\r\n1,5;0,25;-2;3;4;5;6\r\n0,5;7;8;9;-0,125;0;-0,001\r\n",
           "2\n1.5,0.25,-2,3,4,5,6\n0.5,7,8,9,-0.125,0,-1e-3\n\n2\n1,0,0,0,0,0,0\n1,1,0,0,0,0,0\n",
           "X_AU,Y_AU,Z_AU,x_err,v_x_au_day,v_y_au_day,v_z_au_day,M_sun\n0.25,-2,3,0,4,5,6,1.5\n7,"
           "8,9,0,-0.125,0,-1e-3,0.5\n",
           "mass in kg,x,x_0,y,z,vx,vy,vz\n1.5,0.25,0,-2,3,4,5,6\n0.5,7,0,8,9,-0.125,0,-1e-3\n",
           "# columns = x y z vx vy vz m\n0.25 -2 3 4 5 6 1.5\n7 8 9 -0.125 0 -1e-3 0.5\n",
           ",Mass (kg),pos_x,pos_y,pos_z,v_x [m/s],v_y [m/s],v_z "
           "[m/s]\n0,1.5,0.25,-2,3,4,5,6\n1,0.5,7,8,9,-0.125,0,-1e-3\n",
       }) {
    EXPECT_EQ(parse_body_file(text, "f", {}).bodies, two_bodies()) << text;
  }
}

TEST(BodyFile, OneSnapshotIsReadAndSeveralAreRefused) {
  const std::string one =
      "step,time,id,mass,x,y,z,vx,vy,vz\n7,1,1,1.5,0.25,-2,3,4,5,6\n7,1,2,0.5,7,8,9,-0.125,0,-1e-3"
      "\n";
  EXPECT_EQ(parse_body_file(one, "f", {}).bodies, two_bodies());
  EXPECT_THAT(refusal(one + "8,2,1,1.5,0,0,0,0,0,0\n"), HasSubstr("a second snapshot"));
}

std::string saved_case(const std::string& name) {
  return read_text_file(source_folder() / "tests/cases" / name);
}

std::vector<double> masses_in(const std::string& name, const std::vector<std::string>& columns) {
  std::vector<double> masses;
  for (const Body& body : parse_body_file(saved_case(name), name, columns).bodies)
    masses.push_back(body.mass);
  return masses;
}

TEST(BodyFile, NumbersThatFitAnotherOrderAskForTheColumns) {
  for (const std::string& text : std::vector<std::string>{
           saved_case("mass-seventh-of-eight.csv"), saved_case("mass-last.txt"),
           saved_case("name-first.csv"), "0.5 0 0 0 0.5 0 0.25\n2.5 0 0 0 -0.25 0 0.75\n",
           "0 0 0 0 0 0 1\n5.2 0 0 0 0.4 0 0\n", "1 1 0 0 0 0.5 0 0.25\n2 3 0 0 0 -0.2 0 0.75\n",
           "1.5 0 0 0 0.5 0 0.25\n-0.5 0 0 0 -0.25 0 0\n"}) {
    EXPECT_THAT(refusal(text),
                testing::AllOf(HasSubstr("m x y z vx vy vz"), HasSubstr("--columns")))
        << text;
  }
  const std::vector<std::string> columns{"x", "y", "z", "vx", "vy", "vz", "m", "r"};
  EXPECT_THAT(masses_in("mass-seventh-of-eight.csv", columns),
              testing::ElementsAre(0.25, 1.5, 0.75));
  EXPECT_THAT(masses_in("comment-names-fewer-columns.txt", columns),
              testing::ElementsAre(0.75, 0.25));
}

TEST(BodyFile, WholeMassesAreNotTakenForIds) {
  EXPECT_THAT(refusal("5 0.1 0 0 0 0 0 0\n2 0.2 1 0 0 0 0.5 0\n"), HasSubstr("--columns"));
}

TEST(BodyFile, ACountAboveTheRowsMustBeTheirs) {
  EXPECT_THAT(masses_in("count-then-numeric-trailer.dat", {}), testing::ElementsAre(0.75, 0.25));
  const Bodies three{{0.5, {-1, 0, 0}, {0, -0.25, 0}},
                     {0.25, {2, 0, 0}, {0, 0.5, 0}},
                     {0.25, {0, 3, 1}, {0.125, 0, 0}}};
  const std::string counted = saved_case("count-line.dat");
  EXPECT_EQ(parse_body_file(counted, "f", {}).bodies, three);
  EXPECT_EQ(parse_body_file(saved_case("three-header-numbers.dat"), "f", {}).bodies, three);
  const BodyFile noted = parse_body_file(saved_case("count-radius-notes.txt"), "f",
                                         {"x", "y", "vx", "vy", "m", "image"});
  EXPECT_EQ(noted.bodies,
            (Bodies{{0.75, {-1, 0, 0}, {0, -0.25, 0}}, {0.25, {3, 0, 0}, {0, 0.75, 0}}}));
  EXPECT_THAT(noted.assumption, HasSubstr("everything from line 6 on is ignored"));
  for (const char* count : {"2", "4"})
    EXPECT_THAT(refusal(count + counted.substr(1)), HasSubstr("their count, which is 3 up to"))
        << count;
}

TEST(BodyFile, AUnitMayFollowAnUnderscore) {
  EXPECT_EQ(parse_body_file(saved_case("units-after-underscore.csv"), "f", {}).bodies,
            (Bodies{{0.75, {-1, 0, 0.5}, {0, -0.25, 0}}, {0.25, {3, 0, -1.5}, {0, 0.75, 0}}}));
  EXPECT_EQ(parse_body_file("m x y z_score vx vy\n1 2 3 9 4 5\n1 0 0 9 0 0\n", "f", {}).bodies[0],
            (Body{1, {2, 3, 0}, {4, 5, 0}}));
}

TEST(BodyFile, ASpreadsheetsTotalIsNoBody) {
  EXPECT_THAT(refusal(saved_case("total-row.csv")),
              HasSubstr("f:4: this row looks like a spreadsheet's total"));
  const std::string pair = "name,m,x,y,vx,vy\nA,1,-1,0,0,1\n";
  EXPECT_THAT(refusal(pair + "B,1,3,0,0,1\n,2,2,0,0,2\n"), HasSubstr("f:4: this row looks like"));
  EXPECT_THAT(refusal(pair + "B,1,3,0,0,1\nAverage:,1,1,0,0,1\n"),
              HasSubstr("f:4: this row looks like"));
  EXPECT_EQ(refusal(pair + "B,1,1,0,0,-1\nSun,2,0,0,0,0\n"), "no error");
}

TEST(BodyFile, SaysWhatItTookForGranted) {
  EXPECT_THAT(parse_body_file("1 0 0 0 0 0 0\n1 1 0 0 0 0 0\n", "f", {}).assumption,
              HasSubstr("as m x y z vx vy vz"));
  EXPECT_THAT(parse_body_file("1 1 0 0 0 0 0 0\n2 1 1 0 0 0 0 0\n", "f", {}).assumption,
              HasSubstr("as id m x"));
  const BodyFile flat = parse_body_file("m x y vx vy\n1 2 3 4 5\n1 0 0 0 0\n", "f", {});
  EXPECT_EQ(flat.bodies[0], (Body{1, {2, 3, 0}, {4, 5, 0}}));
  EXPECT_THAT(flat.assumption, HasSubstr("z or vz"));
}

TEST(BodyFile, AsksForColumnsWhereItCannotTell) {
  const std::string mass_last = "0.25 -2 3 4 5 6 1.5 0\n7 8 9 -0.125 0 -1e-3 0.5 0\n";
  EXPECT_THAT(refusal(mass_last), HasSubstr("--columns"));
  EXPECT_EQ(parse_body_file(mass_last, "f", {"x", "y", "z", "vx", "vy", "vz", "m", "_"}).bodies,
            two_bodies());
  EXPECT_THAT(refusal(mass_last, {"m", "x"}), HasSubstr("names 2 columns, but f has 8"));
  EXPECT_THAT(refusal("1 0 0 0 0 0 0\n2 1 0 0 0 0 0\n3 2 0 0 0 0 0\n"),
              HasSubstr("counts the rows"));
  EXPECT_THAT(refusal("a,b,c,d,e,f,g\n1,0,0,0,0,0,0\n1,1,0,0,0,0,0\n"),
              HasSubstr("f:1: this looks like a header"));
}

TEST(BodyFile, NothingAboveTheRowsIsMisreadSilently) {
  const std::string rows = "0.5 0 0 0 0 0 1\n0.5 1 0 0 0 0 1\n";
  for (const std::string above :
       {"x_pc y_pc z_pc vx vy vz m_v", "x1 x2 x3 v1 v2 v3 m", "# X_pc Y_pc Z_pc U V W Mass\n# ---",
        "0.5 nan nan nan nan nan nan", "0.5 **** **** **** **** 5 6",
        "0.5 -1.0-2.0-3.0 4.0-5.0-6.0", "0 1 2 3 4 5 6"}) {
    EXPECT_NE(refusal(fmt::format("{}\n{}", above, rows)), "no error") << above;
  }
  EXPECT_THAT(refusal("1.989e30 0 0 0 0 0 0 6.96e8\n5.97e24 1.5e11 0 0 0 29780 0 6.4e6\n"),
              HasSubstr("--columns"));
}

TEST(BodyFile, FaultsNameFileAndLine) {
  const std::string start = "m x y z vx vy vz\n\n1 0 0 0 0 0 0\n";
  EXPECT_THAT(refusal(start + "1 1 O 0 0 0 0\n"), HasSubstr("f:4: column 3 (y)"));
  EXPECT_THAT(refusal(start + "1 nan 0 0 0 0 0\n"), HasSubstr("f:4: column 2 (x)"));
  EXPECT_THAT(refusal(start + "-1 1 0 0 0 0 0\n"), HasSubstr("f:4: the mass -1 is negative"));
  EXPECT_THAT(refusal(start + "1 1 0 0\n"), HasSubstr("f:4: this row has 4 cells"));
  EXPECT_THAT(refusal(start + "1.5 1,234 0 0 0 0 0\n"), HasSubstr("ambiguous"));
  EXPECT_THAT(refusal("1 O 0 0 0 0 0\n1 1 0 0 0 0 0\n1 2 0 0 0 0 0\n"), HasSubstr("f:1: column 2"));
  EXPECT_THAT(refusal("m,x,y,z,vx,vz\n1,0,0,0,0,0\n"), HasSubstr("f:1: no column is named vy"));
  EXPECT_THAT(refusal("m,x,X,y,vx,vy\n1,0,0,0,0,0\n"), HasSubstr("both name x"));
  EXPECT_THAT(refusal(start + std::string(9, '\0') + "\n1 1 0 0 0 0 0\n"),
              HasSubstr("f:4: this line has zero bytes"));
  EXPECT_THAT(refusal("m,x,y,vx,vy\n1,0,0,0,0\n#REF!,1,0,0,0\n1,2,0,0,0\n"),
              HasSubstr("f:3: column 1 (m)"));
  EXPECT_THAT(refusal(start), HasSubstr("at least 2"));
  EXPECT_THAT(refusal(""), HasSubstr("no rows"));
}

TEST(BodyFile, ASavedStateReadsBackExactly) {
  const Bodies bodies = plummer_bodies(3, 100, 0, 100);
  EXPECT_EQ(parse_body_file(format_body_file(bodies), "f", {}).bodies, bodies);
}

std::string limit(const std::string& rows, double softening, Precision precision) {
  const BodyFile file = parse_body_file("m x y vx vy\n" + rows, "f", {});
  return error_of([&] { require_representable(file, {.softening = softening}, precision); });
}

TEST(BodyLimits, BodiesAtOnePlaceNeedSoftening) {
  const std::string rows = "1 1 2 0 0\n1 0 0 0 0\n0 1 2 0 0\n";
  EXPECT_THAT(limit(rows, 0, Precision::fp64),
              HasSubstr("f:4: this body is at the same place as the one on line 2"));
  EXPECT_THAT(limit(rows, 1e-200, Precision::fp64), HasSubstr("same place"));
  EXPECT_EQ(limit(rows, 0.01, Precision::fp32), "no error");
}

TEST(BodyLimits, WhatFp32CannotHoldIsRefused) {
  for (const char* rows :
       {"1 0 0 0 0\n1 4.1 0 0 0\n1 4.1000006 0 0 0\n",
        "1 0 0 0 0\n1 1 0 0 0\n1 1.000000001 0 0 0\n", "1 0 0 0 0\n1e-40 1 0 0 0\n"}) {
    EXPECT_THAT(limit(rows, 0, Precision::fp32), HasSubstr("use --precision fp64"));
    EXPECT_EQ(limit(rows, 0, Precision::fp64), "no error");
  }
}

}  // namespace
}  // namespace nbodymark::test
