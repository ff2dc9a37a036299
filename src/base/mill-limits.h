#pragma once

/* Every limit on input. A message that refuses input names the limit. */

/* One block or message after decompression: the default of `max-block-size`, and the most that
 * the setting allows, since Arrow's offsets into text have 31 bits. */
#define MILL_LIMIT_BLOCK_BYTES (1024LL * 1024 * 1024)
#define MILL_LIMIT_BLOCK_BYTES_CEILING (2000LL * 1024 * 1024)

#define MILL_LIMIT_SCHEMA_BYTES (16LL * 1024 * 1024)
#define MILL_LIMIT_TRANSFORMATION_BYTES (64LL * 1024 * 1024)

/* The schemas that one schema of a registry refers to, directly or not. */
#define MILL_LIMIT_SCHEMA_REFERENCES 1000

/* The list of one folder on an SFTP server, or one page of a list on S3. */
#define MILL_LIMIT_LISTING_BYTES (256LL * 1024 * 1024)

/* Tags and attributes of a .ktr file, each of which takes some hundred bytes of memory. */
#define MILL_LIMIT_KTR_TAGS 4000000

/* Steps of one transformation. Rows pass down a chain of them by nested calls. */
#define MILL_LIMIT_STEPS 2000

/* The header of a container file, with all its metadata. */
#define MILL_LIMIT_HEADER_BYTES (256LL * 1024 * 1024)

/* Nesting of a schema or any other JSON document, and of a decoded value. */
#define MILL_LIMIT_DOCUMENT_DEPTH 512
#define MILL_LIMIT_VALUE_DEPTH 2000

/* Records and items that take no bytes, per block: nothing else bounds their number. */
#define MILL_LIMIT_EMPTY_ITEMS 16000000

/* Columns, or the members of nested ones. */
#define MILL_LIMIT_COLUMNS 100000

/* What remains of a schema that unfolds past that. It is far less, so that the answer is quick. */
#define MILL_LIMIT_COLUMNS_WHEN_CUT 10000

/* The levels of a nested column. Arrow's libraries import no more than 64. */
#define MILL_LIMIT_COLUMN_DEPTH 56

/* One list or map in a nested column. Nulls and symbols make it outgrow its block. */
#define MILL_LIMIT_NESTED_VALUE_BYTES (1000LL * 1024 * 1024)

/* One record of a CSV file. A quote that is never closed would otherwise take the whole file. */
#define MILL_LIMIT_CSV_RECORD_BYTES (256LL * 1024 * 1024)

/* The characters to which Text output fills a String. */
#define MILL_LIMIT_FILLED_LENGTH 100000

/* A separator, enclosure or null text of Text output, which every column repeats. */
#define MILL_LIMIT_TEXT_SYMBOL_BYTES 1024

/* One row of a table that does not go to a terminal. Aligning holds it several times. */
#define MILL_LIMIT_TABLE_ROW_BYTES (32LL * 1024 * 1024)

/* Elements times columns under the expansions of the records that are decoded together. */
#define MILL_LIMIT_EXPANDED_CELLS (256LL * 1024 * 1024)

/* Operations in one compiled plan. A path through unions of unions multiplies them. */
#define MILL_LIMIT_PLAN_OPERATIONS 8000000

/* The JSON text of one value. Names and values that take no bytes make it outgrow its block. */
#define MILL_LIMIT_JSON_TEXT_BYTES (1000LL * 1024 * 1024)

/* Steps in one path, and expansions in one field table. */
#define MILL_LIMIT_PATH_STEPS 1024
#define MILL_LIMIT_EXPANSIONS 1000

/* Digits of one decimal, and the size of its scale. Printing takes quadratic time. */
#define MILL_LIMIT_DECIMAL_DIGITS 200000

/* A source starts a new batch once one has reached either size. */
#define MILL_BATCH_ROWS 4096
#define MILL_BATCH_BYTES (1024LL * 1024)

/* With very many columns, a batch has this much for each, up to a total. */
#define MILL_BATCH_COLUMN_BYTES 1024
#define MILL_WIDE_BATCH_BYTES (8 * MILL_BATCH_BYTES)
