/* Conversions with no mask, and time zones. */

#include "config.h"

#include "mill-convert.h"
#include "rows-support.h"

static const Case parsed_numbers[] = {
  { " +42\t", "long", "42" },
  { "\u00a0007 ", "long", "7" },
  { "12.0", "long", "12" },
  { "1e3", "long", "1000" },
  { "12.5", "long", "! “12.5” is not an Integer" },
  { "1,234", "long", "! * is not an Integer" },
  { "1 2", "long", "! *" },
  { "-", "long", "! *" },
  { "0x10", "double", "! “0x10” is not a Number" },
  { "-9223372036854775808", "long", "-9223372036854775808" },
  { "9223372036854775808", "long", "! * is out of range for an Integer*" },
  { "2147483648", "int", "! * out of range *" },
  { ".5", "double", "0.5" },
  { "5.", "double", "5.0" },
  { ".", "double", "! *" },
  { "1e", "double", "! *" },
  { "-0", "double", "-0.0" },
  { "1E23", "double", "1e+23" },
  { "9007199254740993", "double", "9007199254740992.0" },
  { "1e999", "double", "! * out of range *" },
  { "1e39", "float", "! * out of range *" },
  { "1.00000005960464477539062500001", "float", "1.0000001" },
  { "nan", "double", "NaN" },
  { "-inf", "double", "-Infinity" },
  { "NaN", "bignumber", "! “NaN” is not a BigNumber" },
  { "-0012.500", "bignumber", "-12.500" },
  { "-0.00", "bignumber", "0.00" },
  { "0e9", "bignumber", "0" },
  { "1.5e3", "bignumber", "1500" },
  { "15E-4", "bignumber", "0.0015" },
  { "1e999999999999", "bignumber", "! * out of range *" },
  { "0e-999999999999", "bignumber", "! * out of range *" },
  { "1e-999999999999", "long", "! *" },
  { "1,5", "double point=, > double", "1.5" },
  { "1.5", "double point=,", "! *" },
  { "1.234,5", "double point=, group=.", "1234,5" },
  { "1.234", "double group=.", "1234,0" },
  { "1\u202f234 567", "long group=_", "1234567" },
  { "", "long", "null" },
  { " \r\n", "date", "null" },
  { " ", "string", " " },
  { 0 },
};

static const Case numbers[] = {
  { "1.1", "float > double", "1.1" },
  { "-Infinity", "float > double", "-Infinity" },
  { "0.1", "double > float", "0.1" },
  { "1e39", "double > float", "! * out of range *" },
  { "1.1", "float > bignumber", "1.1" },
  { "1e-7", "double > bignumber", "0.0000001" },
  { "-2.9", "double > long", "-2" },
  { "9223372036854775807", "double > long", "! * out of range *" },
  { "NaN", "double > long", "! “NaN” is not an Integer" },
  { "Infinity", "double > bignumber", "! *" },
  { "-2.9", "bignumber > long", "-2" },
  { "0.009", "bignumber > int", "0" },
  { "9007199254740993", "long > bignumber > long", "9007199254740993" },
  { "9007199254740992", "long > double", "9007199254740992.0" },
  { "9007199254740993", "long > double",
    "! * more digits than a Number holds; the type BigNumber *" },
  { "9223372036854775807", "long > double", "! * more digits *" },
  { "-9223372036854775808", "long > double", "-9.223372036854776e+18" },
  { "16777217", "int > float", "! * more digits *" },
  { "12.34", "decimal128 scale=2 > double", "12.34" },
  { "12.34", "decimal128 scale=2 > decimal256 scale=5", "12.34000" },
  { "12.30", "decimal128 scale=2 > decimal128 scale=1", "12.3" },
  { "12.34", "decimal128 scale=2 > decimal128 scale=1", "! * more places than the 1 *" },
  { "100", "int > decimal128 length=4 scale=2", "! * out of range *" },
  { "-99", "int > decimal128 length=4 scale=2", "-99.00" },
  { "1200", "decimal128 scale=-2", "1200" },
  { "3000000000", "long > int", "! * out of range *" },
  { 0 },
};

static const Case booleans_and_bytes[] = {
  { "Y", "boolean", "true" },
  { " yEs ", "boolean", "true" },
  { "TRUE", "boolean > long", "1" },
  { "n", "boolean > double", "0.0" },
  { "1", "boolean > bignumber", "1" },
  { "maybe", "boolean", "! “maybe” is not a Boolean of the form true/false" },
  { "-3", "long > boolean", "true" },
  { "0.5", "double > boolean", "true" },
  { "0.00", "bignumber > boolean", "false" },
  { "NaN", "double > boolean", "! *" },
  { "ДА", "boolean mask=да/нет", "да" },
  { "false", "boolean mask=Y/N", "N" },
  { "1", "boolean mask=0/1 > boolean", "false" },
  { "true", "boolean mask=Y", "! “Y” is not a Boolean mask*" },
  { " é", "binary > string", "IMOp" },
  { "a", "binary", "YQ==" },
  { "", "binary > string", "" },
  { " /+8=\n", "binary mask=base64", "/+8=" },
  { "_-8", "binary mask=base64", "/+8=" },
  { "Zm9v\r\nYg==", "binary mask=base64 > string mask=hex", "666f6f62" },
  { "Zm9vY", "binary mask=base64", "! “Zm9vY” is not a Binary of the form base64" },
  { "Zg==Zg==", "binary mask=base64", "! *" },
  { "Zm*v", "binary mask=base64", "! *" },
  { "", "binary mask=base64", "" },
  { "0xDE ad", "binary mask=hex", "dead" },
  { "\\x00ff", "binary mask=hex > binary", "AP8=" },
  { "abc", "binary mask=hex", "! “abc” is not a Binary of the form hex" },
  { "ab", "binary mask=base32", "! “base32” is not a Binary mask*" },
  { "a", "binary > long", "! “YQ==” is a Binary, which cannot become an Integer" },
  { 0 },
};

static const Case parsed_moments[] = {
  { " 2024-02-29 ", "date", "2024-02-29" },
  { "2024/2/9", "date", "2024-02-09" },
  { "20240229", "date", "2024-02-29" },
  { "2024-01-02T23:00:00-05:00", "date", "2024-01-02" },
  { "2023-02-29", "date", "! “2023-02-29” is not a Date of the form yyyy-MM-dd" },
  { "1900-02-29", "date", "! *" },
  { "2024-13-01", "date", "! *" },
  { "01/02/2024", "date", "! *" },
  { "24-01-02", "date", "! *" },
  { "+9999999-01-01", "date", "! * out of range *" },
  { "9:05", "time-micros scale=3", "09:05:00.000" },
  { "23:59:59.0001", "time-micros scale=3", "23:59:59.000100" },
  { "24:00:00", "time-micros", "! *" },
  { "2024-01-02", "time-micros", "! *" },
  { "2024-01-02", "micros scale=3", "2024-01-02 00:00:00.000" },
  { "2024-01-02T03:04:05.5Z", "micros scale=3", "2024-01-02 03:04:05.500" },
  { "2024-01-02t03:04:05,1234+01", "micros scale=3", "2024-01-02 02:04:05.123400" },
  { "20240102T030405-0530", "millis", "2024-01-02 08:34:05.000" },
  { "2024-01-02 03:04 UTC", "millis zone=Asia/Tokyo", "2024-01-02 12:04:00.000+09:00" },
  { "2024-01-02 03:04+02:00", "millis local", "2024-01-02 03:04:00.000" },
  { "2024-01-02 03:04:05.123000000000", "millis", "2024-01-02 03:04:05.123" },
  { "2024-01-02 03:04:05.1234567", "nanos scale=3", "2024-01-02 03:04:05.123456700" },
  { "2024-01-02 03:04:05.1234567", "micros", "! * a mask with SSSSSSSSS keeps nine" },
  { "2024-01-02 03:04:60", "millis", "! *" },
  { "2024-01-02 03:04:05 x", "millis", "! *" },
  { "9999-12-31", "nanos", "! * out of range *" },
  { "1700000000123", "millis", "2023-11-14 22:13:20.123" },
  { "1700000000", "millis", "! *" },
  { 0 },
};

static const Case moments[] = {
  { "19724", "int > date", "2024-01-02" },
  { "-1", "long > date", "1969-12-31" },
  { "-1", "long > date zone=Europe/Berlin", "1970-01-01" },
  { "1500", "int > micros scale=3", "1970-01-01 00:00:01.500" },
  { "1500.9", "double > millis", "1970-01-01 00:00:01.500" },
  { "9223372036854775807", "long > micros mask=epoch-millis", "! * out of range *" },
  { "1500", "long > time-micros", "00:00:01.500000" },
  { "86400000", "long > time-micros", "! * out of range *" },
  { "2024-01-02", "date > long", "19724" },
  { "00:00:01.5009", "time-micros > long", "1500" },
  { "1969-12-31 23:59:59.9999", "micros > long", "-1" },
  { "2024-01-02", "date > millis zone=America/New_York", "2024-01-02 00:00:00.000-05:00" },
  { "2024-01-02", "date > millis zone=America/New_York > millis", "2024-01-02 05:00:00.000" },
  { "2024-01-02 23:30", "millis > date zone=Asia/Tokyo", "2024-01-03" },
  { "2024-01-02 23:30", "millis local > date zone=Asia/Tokyo", "2024-01-02" },
  { "2024-01-02 23:30", "millis > micros local zone=Asia/Tokyo", "2024-01-03 08:30:00.000000" },
  { "2024-01-02 23:30:00.123456789", "nanos > time-micros", "23:30:00.123456" },
  { "12:00", "time-millis > millis", "1970-01-01 12:00:00.000" },
  { "12:00:00.001", "time-millis > time-micros", "12:00:00.001000" },
  { "2024-01-02 00:00:00.000001", "micros > millis", "! * more places than the 3 *" },
  { "2263-01-01", "millis > nanos", "! * out of range *" },
  { "2024-01-02", "date > time-micros", "! * cannot become a Time" },
  { 0 },
};

static const Case counts[] = {
  { "19800", "long > date mask=epoch-days", "2024-03-18" },
  { "19800", "int > millis zone=Asia/Tokyo mask=epoch-days", "2024-03-18 00:00:00.000+09:00" },
  { "1710757800", "int > millis mask=epoch-seconds", "2024-03-18 10:30:00.000" },
  { "1710757800", "int > date mask=epoch-seconds", "2024-03-18" },
  { "1710757800", "int > date zone=+14 mask=epoch-seconds", "2024-03-19" },
  { "-1", "long > date mask=epoch-nanos", "1969-12-31" },
  { "1710757800000005", "long > micros mask=epoch-micros", "2024-03-18 10:30:00.000005" },
  { "1710757800000000007", "long > nanos mask=epoch-nanos", "2024-03-18 10:30:00.000000007" },
  { "1710757800000005", "long > millis mask=epoch-micros", "! * more places than the 3 *" },
  { "1710757800.25", "double > millis mask=epoch-seconds", "2024-03-18 10:30:00.250" },
  { "-0.25", "bignumber > millis mask=epoch-seconds", "1969-12-31 23:59:59.750" },
  { " 1710757800 ", "millis mask=epoch-seconds", "2024-03-18 10:30:00.000" },
  { "soon", "millis mask=epoch-seconds", "! “soon” is not a Timestamp of the form epoch-seconds" },
  { "1.5", "double > date mask=epoch-days", "! * more places *" },
  { "11045", "int > time-micros mask=epoch-seconds", "03:04:05.000000" },
  { "11045000000001", "long > time-nanos mask=epoch-nanos", "03:04:05.000000001" },
  { "86400", "int > time-micros mask=epoch-seconds", "! * out of range *" },
  { "2024-03-18 10:30:00.000005", "micros > long mask=epoch-micros", "1710757800000005" },
  { "1969-12-31 23:59:59.5", "micros > string mask=epoch-seconds", "-1" },
  { "2024-03-18", "date > long mask=epoch-seconds", "1710720000" },
  { "9999-01-01", "millis > long mask=epoch-nanos", "! * out of range *" },
  { "5", "long > millis mask=epoch-millis > string", "1970-01-01 00:00:00.005" },
  { "0", "long > millis mask=epoch-ms", "! “epoch-ms” is not a mask; * epoch-millis, *" },

  { "253402300799999", "long > millis", "9999-12-31 23:59:59.999" },
  { "-62135596800000", "long > millis", "0001-01-01 00:00:00.000" },
  { "253402300800000", "long > millis", "! * beyond the years 1 to 9999; the mask epoch-micros *" },
  { "-62135596800001", "long > date", "! * epoch-micros *" },
  { "1710757800000005", "double > micros", "! * epoch-micros *" },
  { "1710757800000000007", "bignumber > micros", "! * epoch-nanos *" },
  { "1710757800", "int > date", "! * as days since 1970, * epoch-seconds *" },
  { 0 },
};

/* The expected values are java.time's. */
static const Case zones[] = {
  { "2024-03-31 00:59:59Z", "millis zone=Europe/Berlin", "2024-03-31 01:59:59.000+01:00" },
  { "2024-03-31 01:00:00Z", "millis zone=Europe/Berlin", "2024-03-31 03:00:00.000+02:00" },
  { "2024-03-31 02:30", "millis zone=Europe/Berlin", "! * clocks skip in Europe/Berlin" },
  { "2024-10-27 02:30", "millis zone=Europe/Berlin > millis", "2024-10-27 01:30:00.000" },
  { "2024-10-27 01:59", "millis zone=Europe/Berlin > millis", "2024-10-26 23:59:00.000" },
  { "2018-11-04", "date > millis zone=America/Sao_Paulo", "2018-11-04 01:00:00.000-02:00" },
  { "9999-07-01 00:00Z", "millis zone=Europe/Berlin", "9999-07-01 02:00:00.000+02:00" },
  { "9999-07-01 00:00Z", "millis zone=Australia/Sydney", "9999-07-01 10:00:00.000+10:00" },
  { "2100-01-01 00:00Z", "millis zone=Europe/Dublin", "2100-01-01 00:00:00.000+00:00" },
  { "2100-07-01 00:00Z", "millis zone=Europe/Dublin", "2100-07-01 01:00:00.000+01:00" },
  { "9223372036854775807", "long > millis zone=Europe/Berlin mask=epoch-millis",
    "+292278994-08-17 09:12:55.807+02:00" },
  { "-9223372036854775808", "long > millis zone=Europe/Berlin mask=epoch-millis",
    "-292275055-05-16 17:40:32.192+00:53:28" },
  { "0", "long > millis zone=GMT+2", "1970-01-01 02:00:00.000+02:00" },
  { "0", "long > millis zone=-05:30", "1969-12-31 18:30:00.000-05:30" },
  { "2024-10-27 00:30Z", "millis zone=Europe/Berlin", "2024-10-27 02:30:00.000+02:00" },
  { "2024-10-27 01:30Z", "millis zone=Europe/Berlin", "2024-10-27 02:30:00.000+01:00" },
  { "0", "long > millis zone=Etc/UTC", "1970-01-01 00:00:00.000" },
  { "0", "long > millis zone=Europe/Atlantis", "! “Europe/Atlantis” is not a time zone*" },
  { "0", "long > millis zone=localtime", "! * is not a time zone*" },
  { "0", "long > millis zone=CET+1", "! * is not a time zone*" },
  { 0 },
};

static void
fill_at_random (GRand *rand, MillColumn *column, gsize n_rows)
{
  const gsize width_bytes = mill_storage_get_width_bytes (column->storage);

  while (column->n_rows < n_rows)
    {
      guint8 *bytes = mill_column_reserve (column, 1);

      /* Two bytes of sign keep a decimal within its digits. */
      const gsize n_random = (gsize) g_rand_int_range (
          rand, 1, (int) (width_bytes > 8 ? width_bytes - 1 : width_bytes + 1));

      memset (bytes, g_rand_boolean (rand) ? 0xff : 0, width_bytes);
      for (gsize i = 0; i < n_random; i++)
        bytes[i] = (guint8) g_rand_int (rand);
      mill_column_commit (column, 1, NULL);
    }
}

static MillColumn *
convert_all (const MillColumn *column, const MillField *from, const MillField *to)
{
  g_autoptr (MillConverter) converter = mill_converter_new (from, to, NULL, NULL);
  g_autoptr (GArray) failed_rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  MillColumn *converted = mill_column_new (to->storage);

  mill_converter_append (converter, column, converted, failed_rows);
  if (failed_rows->len > 0)
    g_error ("%s",
             mill_converter_explain (converter, column, g_array_index (failed_rows, guint32, 0)));
  return converted;
}

static void
test_round_trips (void)
{
  static const char *const routes[][2] = {
    { "int", "string" },
    { "long", "string" },
    { "long", "string mask=#,##0;(#,##0)" },
    { "long", "decimal128 scale=5" },
    { "decimal128 scale=7", "string point=, mask=¤ #,##0.0000000" },
    { "decimal128 scale=20", "decimal256 scale=41" },
    { "decimal256 scale=3", "bignumber" },
    { "date", "string" },
    { "date", "string mask=EEE d MMMM yyyy G" },
    { "date", "string mask=YYYY-'W'ww-u" },
    { "millis", "string" },
    { "millis", "string zone=Europe/Berlin" },
    { "micros local", "string mask=yyyy-DDD h:mm:ss.SSSSSS a" },
    { "nanos", "string" },
    { "nanos", "string zone=+05:45 mask=yyyyMMddHHmmssSSSSSSSSSXXX" },
  };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (gsize i = 0; i < G_N_ELEMENTS (routes); i++)
    {
      g_autoptr (MillField) from = new_field (routes[i][0]);
      g_autoptr (MillField) via = new_field (routes[i][1]);
      g_autoptr (MillColumn) column = mill_column_new (from->storage);

      fill_at_random (rand, column, 5000);

      g_autoptr (MillColumn) there = convert_all (column, from, via);
      g_autoptr (MillColumn) back = convert_all (there, via, from);

      g_assert_cmpmem (back->values.data, back->values.size_bytes, column->values.data,
                       column->values.size_bytes);
    }
}

/* Any bytes of any storage give a row in any other, and a failure has a reason. */
static void
test_every_pair_keeps_rows (void)
{
  const guint n_storages = MILL_STORAGE_STRUCT;
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);
  g_autoptr (GTimeZone) zone = g_time_zone_new_identifier ("Asia/Tokyo");

  for (guint i = 0; i < n_storages * n_storages; i++)
    {
      g_autoptr (MillField) from = mill_field_new ("from", i / n_storages);
      g_autoptr (MillField) to = mill_field_new ("to", i % n_storages);
      g_autoptr (MillColumn) column = mill_column_new (from->storage);
      g_autoptr (MillColumn) converted = mill_column_new (to->storage);
      g_autoptr (MillConverter) converter = mill_converter_new (from, to, zone, NULL);
      g_autoptr (GArray) failed_rows = g_array_new (FALSE, FALSE, sizeof (guint32));

      if (mill_storage_has_offsets (from->storage))
        mill_column_append_bytes (column, "-1.50", 5);
      else if (from->type == MILL_ROW_BOOLEAN)
        mill_column_append_boolean (column, TRUE);
      else
        fill_at_random (rand, column, 200);

      mill_converter_append (converter, column, converted, failed_rows);
      g_assert_cmpuint (converted->n_rows, ==, column->n_rows);
      if (!mill_row_type_converts (from->type, to->type))
        g_assert_cmpuint (failed_rows->len, ==, column->n_rows);
      for (guint j = 0; j < failed_rows->len; j++)
        {
          g_autofree char *reason
              = mill_converter_explain (converter, column, g_array_index (failed_rows, guint32, j));

          g_assert_true (g_str_has_prefix (reason, "“"));
        }
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_cases ("/rows/convert/parses-numbers", parsed_numbers);
  add_cases ("/rows/convert/numbers", numbers);
  add_cases ("/rows/convert/booleans-and-bytes", booleans_and_bytes);
  add_cases ("/rows/convert/parses-moments", parsed_moments);
  add_cases ("/rows/convert/moments", moments);
  add_cases ("/rows/convert/counts", counts);
  add_cases ("/rows/convert/zones", zones);
  g_test_add_func ("/rows/convert/round-trips", test_round_trips);
  g_test_add_func ("/rows/convert/every-pair-keeps-rows", test_every_pair_keeps_rows);
  return g_test_run ();
}
