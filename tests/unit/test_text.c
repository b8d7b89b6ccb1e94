/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Escaping of foreign bytes, and parsing and showing of numbers. */
#include "unit.h"

#include "random_kernel.h"
#include "util/number.h"
#include "util/text.h"

TEST(only_harmless_text_passes_unescaped)
{
	static const char *const cases[][2] = {
		{ "kmalloc-64", "kmalloc-64" },
		{ "caf\xc3\xa9", "caf\xc3\xa9" },
		{ "\033[2J", "\\x1b[2J" },
		{ "a\nb", "a\\x0ab" },
		{ "\xc2\x9b", "\\xc2\\x9b" },
		{ "\xc0\xaf", "\\xc0\\xaf" },
		{ "\xed\xa0\x80", "\\xed\\xa0\\x80" },
		{ "\xe2\x82", "\\xe2\\x82" },
		{ "\\x41\\n", "\\x5cx41\\n" },
	};
	struct strbuf scratch = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(text_safe(&scratch, cases[i][0]), cases[i][1]);
	strbuf_free(&scratch);
}

TEST(unescaping_gives_back_any_bytes)
{
	static const char likely[] = "\\\\xx41\xc3\xa9\x80\033";
	uint64_t seed = 5;

	for (int round = 0; round < 20000; round++) {
		struct strbuf escaped = { 0 };
		char raw[9] = "";

		for (size_t i = 0; i + 1 < sizeof(raw); i++)
			raw[i] = likely[random_below(&seed, sizeof(likely) - 1)];
		text_escape(&escaped, raw);
		text_unescape(escaped.data);
		assert_string_equal(escaped.data, raw);
		strbuf_free(&escaped);
	}
}

TEST(numbers_are_strict_and_never_wrap)
{
	uint64_t n = 0;

	assert_true(parse_u64("18446744073709551615", &n) && n == UINT64_MAX);
	assert_false(parse_u64("18446744073709551616", &n));
	assert_false(parse_u64("", &n) || parse_u64("-1", &n) || parse_u64("1 ", &n));
	assert_true(parse_size("64KiB", &n) && n == 65536);
	assert_false(parse_size("64Q", &n) || parse_size("17179869184G", &n));
	assert_false(number_mul(number_of(UINT64_C(1) << 32), number_of(UINT64_C(1) << 32)).known);
	assert_false(number_add(number_of(1), NUMBER_UNKNOWN).known);
}

TEST(sizes_read_in_powers_of_1024)
{
	struct size_text small = human_size(-512), edge = human_size(1048575),
			 usual = human_size(2376 * 1024);

	assert_string_equal(small.text, "-512 B");
	assert_string_equal(edge.text, "1.0 MiB");
	assert_string_equal(usual.text, "2.3 MiB");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_harmless_text_passes_unescaped),
		cmocka_unit_test(unescaping_gives_back_any_bytes),
		cmocka_unit_test(numbers_are_strict_and_never_wrap),
		cmocka_unit_test(sizes_read_in_powers_of_1024),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
