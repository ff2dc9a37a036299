#include "config.h"

#include "mill-digits.h"

/* Each level pastes one more digit, as a hexadecimal byte, above those that it is given. */
/* clang-format off */
#define ONES(n) \
  0x00##n, 0x01##n, 0x02##n, 0x03##n, 0x04##n, 0x05##n, 0x06##n, 0x07##n, 0x08##n, 0x09##n
#define TENS(n) \
  ONES (00##n), ONES (01##n), ONES (02##n), ONES (03##n), ONES (04##n), \
  ONES (05##n), ONES (06##n), ONES (07##n), ONES (08##n), ONES (09##n)
#define HUNDREDS(n) \
  TENS (00##n), TENS (01##n), TENS (02##n), TENS (03##n), TENS (04##n), \
  TENS (05##n), TENS (06##n), TENS (07##n), TENS (08##n), TENS (09##n)

const guint32 mill_digits_fours[10000] = {
  HUNDREDS (00), HUNDREDS (01), HUNDREDS (02), HUNDREDS (03), HUNDREDS (04),
  HUNDREDS (05), HUNDREDS (06), HUNDREDS (07), HUNDREDS (08), HUNDREDS (09),
};
/* clang-format on */
