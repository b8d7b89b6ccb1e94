/* SPDX-License-Identifier: GPL-2.0-or-later */
/* 64-bit counts that may be unknown, and strict parsing of numbers. */
#include "util/number.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "util/macros.h"

struct number number_add(struct number a, struct number b)
{
	uint64_t sum;

	if (!a.known || !b.known || __builtin_add_overflow(a.n, b.n, &sum))
		return NUMBER_UNKNOWN;
	return number_of(sum);
}

struct number number_mul(struct number a, struct number b)
{
	uint64_t product;

	if (!a.known || !b.known || __builtin_mul_overflow(a.n, b.n, &product))
		return NUMBER_UNKNOWN;
	return number_of(product);
}

bool parse_u64_n(const char *text, size_t length, uint64_t *result)
{
	uint64_t n = 0;

	if (!length)
		return false;
	for (size_t i = 0; i < length; i++) {
		unsigned digit = (unsigned)(text[i] - '0');

		if (digit > 9 || __builtin_mul_overflow(n, 10u, &n) ||
		    __builtin_add_overflow(n, digit, &n))
			return false;
	}
	*result = n;
	return true;
}

bool parse_u64(const char *text, uint64_t *result)
{
	return parse_u64_n(text, strlen(text), result);
}

bool parse_size(const char *text, uint64_t *result)
{
	static const char prefixes[] = "KMG";
	size_t digits = strspn(text, "0123456789");
	const char *unit = text + digits, *prefix;
	uint64_t n;

	if (!parse_u64_n(text, digits, &n))
		return false;
	if (!*unit) {
		*result = n;
		return true;
	}
	prefix = strchr(prefixes, toupper((unsigned char)*unit));
	if (!prefix ||
	    (unit[1] && strcasecmp(unit + 1, "B") != 0 && strcasecmp(unit + 1, "iB") != 0))
		return false;
	return !__builtin_mul_overflow(n, UINT64_C(1024) << (10 * (prefix - prefixes)), result);
}

char *write_u64(char *out, uint64_t n)
{
	char digits[U64_DIGITS];
	size_t start = sizeof(digits);

	do
		digits[--start] = (char)('0' + n % 10);
	while (n /= 10);
	return mempcpy(out, digits + start, sizeof(digits) - start);
}

struct size_text human_size(double bytes)
{
	static const char *const units[] = { " B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB" };
	double amount = fmin(fabs(bytes), 0x1p70);
	struct size_text size = { "-" };
	char *end = size.text + (bytes <= -0.5);
	size_t unit = 0;
	uint64_t tenths;

	/* The threshold keeps rounding from printing "1024 KiB". */
	for (; amount >= 1023.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		amount /= 1024;
	tenths = (uint64_t)lrint(amount * 10);
	if (unit && tenths < 1000) {
		end = write_u64(end, tenths / 10);
		*end++ = '.';
		end = write_u64(end, tenths % 10);
	} else {
		end = write_u64(end, (uint64_t)lround(amount));
	}
	memcpy(end, units[unit], strlen(units[unit]) + 1);
	return size;
}
