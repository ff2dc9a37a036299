/* Number and date masks. Tables named for Java hold what OpenJDK 17 gives: DecimalFormat, and
 * SimpleDateFormat, not lenient, with a proleptic calendar and two-digit years from 1950. */

#include "config.h"

#include "rows-support.h"

static const Case java_numbers[] = {
  { "0", "long > string mask=####0;-####0", "0" },
  { "-9223372036854775808", "long > string mask=####0;-####0", "-9223372036854775808" },
  { "2.5", "double > string mask=####0;-####0", "2" },
  { "-0.4", "double > string mask=####0;-####0", "-0" },
  { "9.7", "double > string mask=####0;-####0", "10" },
  { "5", "double > string mask=####0.0#########;-####0.0#########", "5.0" },
  { "0.30000000000000004", "double > string mask=####0.0#########;-####0.0#########", "0.3" },
  { "0.6666666666666666", "double > string mask=####0.0#########;-####0.0#########",
    "0.6666666667" },
  { "-1.99999999999", "double > string mask=####0.0#########;-####0.0#########", "-2.0" },
  { "9.99999999999", "double > string mask=####0.0#########;-####0.0#########", "10.0" },
  { "1e21", "double > string mask=####0.0#########;-####0.0#########", "1000000000000000000000.0" },
  { "1e-7", "double > string mask=####0.0#########;-####0.0#########", "0.0000001" },
  { "NaN", "double > string mask=####0.0#########;-####0.0#########", "NaN" },
  { "-Infinity", "double > string mask=####0.0#########;-####0.0#########", "-∞" },
  { "12.500", "bignumber > string mask=######0.0###################", "12.5" },
  { "123456789012345678901234567890.123456789012345678905",
    "bignumber > string mask=######0.0###################",
    "123456789012345678901234567890.1234567890123456789" },
  { "7", "bignumber > string mask=######0.0###################", "7.0" },
  { "42", "long > string mask= 00000;-00000", " 00042" },
  { "-42", "long > string mask= 00000;-00000", "-00042" },
  { "0.15", "double > string mask=0.0", "0.1" },
  { "0.25", "double > string mask=0.0", "0.2" },
  { "0.45", "double > string mask=0.0", "0.5" },
  { "0.15", "bignumber > string mask=0.0", "0.2" },
  { "0.25", "bignumber > string mask=0.0", "0.2" },
  { "1.005", "double > string mask=0.00", "1.00" },
  { "-0.001", "double > string mask=0.00", "-0.00" },
  { "3", "long > string mask=0.00", "3.00" },
  { "0.5", "double > string mask=#.##", "0.5" },
  { "0", "double > string mask=#.##", "0" },
  { "0.5", "double > string mask=#.00", ".50" },
  { "7", "long > string mask=#.", "7." },
  { "1234567.891", "double > string mask=#,##0.00", "1,234,567.89" },
  { "9223372036854775807", "long > string mask=#,##0.00", "9,223,372,036,854,775,807.00" },
  { "1234567", "long > string mask=#,##,###", "1,234,567" },
  { "-1234.5", "double > string mask=#,##0.00;(#,##0.00)", "(1,234.50)" },
  { "-1", "long > string mask=0;0", "-1" },
  { "1", "long > string mask=+0;-0", "+1" },
  { "0.075", "double > string mask=#%", "8%" },
  { "0.125", "bignumber > string mask=#%", "12%" },
  { "9223372036854775807", "long > string mask=#%", "922337203685477580700%" },
  { "0.0123", "double > string mask=0.0‰", "12.3‰" },
  { "-1234.5", "double > string mask=¤#,##0.00", "-$1,234.50" },
  { "1", "double > string mask=0.00 EUR", "1.00 EUR" },
  { "1.234", "double > string mask=0.00 m2", "1.23 m2" },
  { "9", "long > string mask=0 o''clock", "9 o'clock" },
  { "9", "long > string mask='#'0@", "#9@" },
  { "1234.5678", "double > string mask=0.###E0", "1.235E3" },
  { "0.00012", "double > string mask=0.###E0", "1.2E-4" },
  { "1234567", "long > string mask=##0.##E0", "1.2346E6" },
  { 0 },
};

static const Case number_symbols[] = {
  { "1234.5", "double > string point=, mask=#,##0.00", "1.234,50" },
  { "1234.5", "double > string group=' mask=#,##0.00", "1'234.50" },
  { "1234.5", "double > string currency=EUR mask=¤0.0", "EUR1234.5" },
  { "1.1", "float mask=0.0000000000", "1.1000000000" },
  { "1.5", "double mask=0.00 > string", "1.50" },
  { "1.5", "double mask=0.00 > string mask=0.000", "1.500" },
  { "1.555", "double mask=0.0 > bignumber", "1.555" },
  { 0 },
};

static const Case parsed_numbers[] = {
  { " 1,234.5 ", "double mask=#,##0.00 > double", "1234.5" },
  { "1234.567", "double mask=#,##0.00 > double", "1234.567" },
  { "-1.234.567,80", "bignumber point=, mask=#,##0.00 > bignumber", "-1234567.80" },
  { "9,007,199,254,740,993", "long mask=#,###", "9,007,199,254,740,993" },
  { "1,5", "double mask=#,##0.00", "! “1,5” is not a Number of the form #,##0.00" },
  { "1,2345", "double mask=#,##0.00", "! *" },
  { "1234,567", "double mask=#,##0.00", "! *" },
  { "0,125", "double mask=#,##0.00", "! *" },
  { ",125", "double mask=#,##0.00", "! *" },
  { "1.5,000", "double mask=#,##0.00", "! *" },
  { "0,125", "long mask=0,000 > long", "125" },
  { "1,234", "double mask=#.#", "! *" },
  { "12abc", "long mask=#", "! *" },
  { "1.5", "long mask=#", "! *" },
  { "($ 12.50)", "double mask=¤0.00;(¤0.00) > double", "-12.5" },
  { "(-12)", "long mask=0;(0)", "! *" },
  { "12-", "long mask=0;0- > long", "-12" },
  { "12", "long mask=0 kg", "! *" },
  { " 00042", "long mask= 00000;-00000 > long", "42" },
  { "7.5 %", "double mask=0% > double", "0.075" },
  { "1.5E-3", "double mask=0.0E0 > double", "0.0015" },
  { "-∞", "double mask=0.0 > double", "-Infinity" },
  { 0 },
};

static const Case java_dates[] = {
  { "1735516805007", "long > millis mask=yyyy/MM/dd HH:mm:ss.SSS", "2024/12/30 00:00:05.007" },
  { "1735516805007", "long > millis mask=d.M.yy H:m:s", "30.12.24 0:0:5" },
  { "1735516805007", "long > millis mask=EEEE, MMMM d, y G", "Monday, December 30, 2024 AD" },
  { "1735516805007", "long > millis mask=EEE LLL dd hh:mm a", "Mon Dec 30 12:00 AM" },
  { "1735516805007", "long > millis mask=YYYY ww W u F DDD", "2025 01 5 1 5 365" },
  { "1735516805007", "long > millis mask=kk KK 'o''clock' ''", "24 00 o'clock '" },
  { "1735516805007", "long > millis zone=America/St_Johns mask=z Z X XX XXX",
    "NST -0330 -03 -0330 -03:30" },
  { "1735516805007", "long > millis mask=z Z X XX XXX", "UTC +0000 Z Z Z" },
  { "1735516805007", "long > millis zone=GMT+03:00 mask=z", "GMT+03:00" },
  { "1735516805007", "long > millis zone=Asia/Tokyo mask=yyyy年MM月dd日", "2024年12月30日" },
  { "-62200000000000", "long > millis mask=epoch-millis > string mask=y G", "3 BC" },
  { 0 },
};

static const Case java_parsed_dates[] = {
  { "29/02/2024", "millis mask=dd/MM/yyyy > long", "1709164800000" },
  { "1/2/2024", "millis mask=dd/MM/yyyy > long", "1706745600000" },
  { "31/02/2024", "millis mask=dd/MM/yyyy > long", "! * is not a Timestamp of *" },
  { "01/13/2024", "millis mask=dd/MM/yyyy > long", "! * is not a Timestamp of *" },
  { "00/01/2024", "millis mask=dd/MM/yyyy > long", "! * is not a Timestamp of *" },
  { "01/02/2024 x", "millis mask=dd/MM/yyyy > long", "! * is not a Timestamp of *" },
  { "01/02/49", "millis mask=dd/MM/yy > long", "2495750400000" },
  { "01/02/50", "millis mask=dd/MM/yy > long", "-628473600000" },
  { "01/02/1949", "millis mask=dd/MM/yy > long", "-660009600000" },
  { "5 SEPTEMBER 2024", "millis mask=d MMM yyyy > long", "1725494400000" },
  { "05jan2024", "millis mask=ddMMMMyyyy > long", "1704412800000" },
  { "monday 1 Jan 2024", "millis mask=EEE d MMM yyyy > long", "1704067200000" },
  { "Tue 1 Jan 2024", "millis mask=EEE d MMM yyyy > long", "! * is not a Timestamp of *" },
  { "20240102030405006", "millis mask=yyyyMMddHHmmssSSS > long", "1704164645006" },
  { "12:05 am", "millis mask=h:mm a > long", "300000" },
  { "12:05 PM", "millis mask=h:mm a > long", "43500000" },
  { "13:05 PM", "millis mask=h:mm a > long", "! * is not a Timestamp of *" },
  { "24:00", "millis mask=HH:mm > long", "! * is not a Timestamp of *" },
  { "23:60", "millis mask=HH:mm > long", "! * is not a Timestamp of *" },
  { "24:30", "millis mask=kk:mm > long", "1800000" },
  { "2024-366", "millis mask=yyyy-DDD > long", "1735603200000" },
  { "2023-366", "millis mask=yyyy-DDD > long", "! * is not a Timestamp of *" },
  { "2025 01 Mon", "millis mask=YYYY ww EEE > long", "1735516800000" },
  { "2024 11 4 Thu", "millis mask=yyyy MM F EEE > long", "1732752000000" },
  { "2024 11 2 Mon", "millis mask=yyyy MM W EEE > long", "1730678400000" },
  { "12:00 -0530", "millis mask=HH:mm Z > long", "63000000" },
  { "12:00+02:00", "millis mask=HH:mmXXX > long", "36000000" },
  { "12:00Z", "millis mask=HH:mmX > long", "43200000" },
  { "12:00 GMT+02:00", "millis mask=HH:mm z > long", "36000000" },
  { "2024-07-01 12 PDT", "millis mask=yyyy-MM-dd HH z > long", "1719860400000" },
  { "12 XYZ", "millis mask=HH z > long", "! * is not a Timestamp of *" },
  { 0 },
};

static const Case dates_beyond_java[] = {
  { "31/02/2024", "date mask=dd/MM/yyyy", "! “31/02/2024” is not a Date of the form dd/MM/yyyy" },
  { "01/02/24", "date mask=dd/MM/yyyy", "! *" },
  { "44 BC", "date mask=y G > date", "-0043-01-01" },
  { "24 AD", "date mask=yy G > date", "2024-01-01" },
  { "2024011", "date mask=yyyyMMdd", "! *" },
  { "2024-12-30", "date mask=YYYY-MM-dd > date", "2024-12-30" },
  { "Sept  5 2024", "date mask=MMM d yyyy > date", "2024-09-05" },
  { "1582-10-10", "date mask=yyyy-MM-dd > long", "-141432" },
  { "9:05\u202fPM", "time-micros mask=h:mm a", "9:05 PM" },
  { "05.5", "time-micros mask=ss.SSS", "05.500" },
  { "05.123456789", "nanos mask=ss.SSSSSSSSS > nanos", "1970-01-01 00:00:05.123456789" },
  { "05.999999", "time-micros mask=ss.SSSSSS > string mask=ss.SS", "05.99" },
  { "2024-01-02", "date > string mask=yyyy/MM/dd HH:mm:ss.SSS", "2024/01/02 00:00:00.000" },
  { "2024 8 CST", "millis zone=Asia/Shanghai mask=y H z > millis", "2024-01-01 00:00:00.000" },
  { "2024-10-27 2 CEST", "millis zone=Europe/Berlin mask=y-M-d H z > long", "1729987200000" },
  { "2024-03-31 2", "millis zone=Europe/Berlin mask=y-M-d H", "! * clocks skip *" },
  { "2018-11-04", "millis zone=America/Sao_Paulo mask=y-M-d > long", "1541300400000" },
  { 0 },
};

static const Case bad_masks[] = {
  { "", "date mask=yyyy-MM-ddTHH", "! *the letter T has no meaning*'T'" },
  { "", "date mask=yyyy 'at", "! *a quote is not closed" },
  { "", "date mask=#.#", "! “#.#” is not a date mask*" },
  { "", "millis mask=SSSSSSSSSS", "! *nine places at most" },
  { "", "millis mask=XXXX", "! *X, XX or XXX" },
  { "", "long > date mask=q", "! “q” is not a date mask*" },
  { "", "double mask=yyyy", "! “yyyy” is not a number mask*" },
  { "", "double mask=#.##0,00", "! * is not a number mask*" },
  { "", "double mask=0'x", "! * is not a number mask*" },
  { "", "double point=, group=, mask=#,##0.0", "! * differs from the decimal symbol" },
  { "", "date mask=y\xff", "! * is not UTF-8" },
  { 0 },
};

static char *
join_at_random (GRand *rand, const char *start, const char *pieces)
{
  g_auto (GStrv) split = g_strsplit (pieces, "|", -1);
  GString *text = g_string_new (start);

  for (int n = g_rand_int_range (rand, 1, 7); n > 0; n--)
    g_string_append (text, split[g_rand_int_range (rand, 0, (int) g_strv_length (split))]);
  return g_string_free (text, FALSE);
}

/* Whatever is typed as a mask or a value, the result is a value or a reason. */
static void
test_survives_any_mask (void)
{
  static const char number_pieces[] = "0|0|#|#|,|.|;|-|+|E0|%|‰|¤|'|''| |*|@|5|é|(";
  static const char date_pieces[] = "y|yyyy|Y|M|MMM|d|D|E|u|w|W|F|G|H|h|k|a|m|s|SSS|z|X|'| |-|é";
  static const char *const kinds[][3] = {
    { "double mask=", number_pieces, "-0.075" },
    { "bignumber point=, group=_ mask=", number_pieces, "99999.995" },
    { "date mask=", date_pieces, "-0001-12-31" },
    { "nanos zone=Asia/Tokyo mask=", date_pieces, "1969-12-31 23:59:59.9" },
  };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (int i = 0; i < 4000; i++)
    {
      const char *const *kind = kinds[i % 4];
      g_autofree char *field = join_at_random (rand, kind[0], kind[1]);
      g_autofree char *text
          = join_at_random (rand, "", "0|1|12|999999999|-|.|,| |é|e|%|Jan|BC|PM|Z");
      g_autofree char *chain
          = g_strdup_printf ("%.*s > %s", (int) strcspn (field, " "), field, field);
      g_autofree char *printed = convert_along (kind[2], chain);
      g_autofree char *parsed = convert_along (text, field);

      g_assert_true (g_utf8_validate (printed, -1, NULL) && g_utf8_validate (parsed, -1, NULL));
      if (*printed == '!')
        g_assert_nonnull (strstr (printed, " mask"));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_cases ("/rows/masks/prints-numbers-as-java", java_numbers);
  add_cases ("/rows/masks/takes-symbols-from-fields", number_symbols);
  add_cases ("/rows/masks/parses-numbers-strictly", parsed_numbers);
  add_cases ("/rows/masks/prints-dates-as-java", java_dates);
  add_cases ("/rows/masks/parses-dates-as-java", java_parsed_dates);
  add_cases ("/rows/masks/dates-beyond-java", dates_beyond_java);
  add_cases ("/rows/masks/refuses-bad-masks", bad_masks);
  g_test_add_func ("/rows/masks/survives-any-mask", test_survives_any_mask);
  return g_test_run ();
}
