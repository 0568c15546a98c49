/* Under FILCH_SERIAL, a header wraps each of its algorithms in FILCH_DETAIL_SERIALLY. The library's own code then runs,
 * with the same results, but on the caller alone. */
#ifndef FILCH_DETAIL_SERIAL_H
#define FILCH_DETAIL_SERIAL_H

#include <filch/status.h>

FILCH_DETAIL_BEGIN_C

FILCH_DETAIL_API void filch_detail_begin_serial(void);
FILCH_DETAIL_API filch_status filch_detail_end_serial(filch_status status);

#define FILCH_DETAIL_SERIALLY(call) filch_detail_end_serial((filch_detail_begin_serial(), call))
#define FILCH_DETAIL_SERIALLY_VOID(call) ((void)FILCH_DETAIL_SERIALLY((call, FILCH_OK)))

FILCH_DETAIL_END_C

#endif
