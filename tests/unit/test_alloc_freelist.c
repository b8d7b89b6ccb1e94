/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Randomised and hardened free lists. Every seed is fixed, so no run differs. */
#include "heap_fixture.h"

#include <string.h>

/* On two CPUs, 128-byte objects come 32 to a page, and 8192-byte ones 4 to a slab. */
#define SLOTS 32

static struct fixture fixture;

static size_t next_slot(struct kmem_cache *cache)
{
	char *object = kmem_cache_alloc(cache);

	return (size_t)(object - virt_to_slab(&fixture.pool, object)->base) /
	       kmem_cache_model(cache)->layout.size;
}

static struct kmem_cache *start(uint64_t options, uint64_t seed, uint32_t size)
{
	fixture_open(&fixture, (struct setup){ .options = options,
					       .seed = seed,
					       .pool_bytes = size > 128 ? 1 << 17 : 0 });
	return fixture_cache(&fixture, "cache", size);
}

static double chi_square(const unsigned *counts, size_t cells, double expected)
{
	double sum = 0;

	for (size_t i = 0; i < cells; i++)
		sum += (counts[i] - expected) * (counts[i] - expected) / expected;
	return sum;
}

TEST(the_generator_is_splitmix64)
{
	struct rng rng = { 0 };

	assert_true(rng_next(&rng) == UINT64_C(0xe220a8397b1dcdaf));
	assert_true(rng_next(&rng) == UINT64_C(0x6e789e6aa1b965f4));
}

TEST(slots_come_in_address_order_by_default)
{
	struct kmem_cache *cache = start(0, 1, 128);

	for (size_t i = 0; i < 3 * SLOTS; i++)
		assert_int_equal(next_slot(cache), i % SLOTS);
	fixture_close(&fixture);
}

TEST(slabs_share_one_cycle_and_start_anywhere_in_it)
{
	struct kmem_cache *cache = start(WITH(SLAB_FREELIST_RANDOM), 1, 128);
	size_t after[SLOTS], order[SLOTS];
	unsigned starts[SLOTS] = { 0 };
	uint32_t seen = 0;

	for (size_t i = 0; i < SLOTS; i++)
		seen |= UINT32_C(1) << (order[i] = next_slot(cache));
	assert_int_equal(seen, UINT32_MAX);
	for (size_t i = 0; i < SLOTS; i++)
		after[order[i]] = order[(i + 1) % SLOTS];
	for (int slab = 0; slab < 100 * SLOTS; slab++) {
		size_t slot = next_slot(cache);

		starts[slot]++;
		for (size_t i = 1; i < SLOTS; i++) {
			slot = after[slot];
			assert_int_equal(next_slot(cache), slot);
		}
	}
	/* The 99.9% point for 31 degrees of freedom. */
	assert_true(chi_square(starts, SLOTS, 100) < 61.1);
	fixture_close(&fixture);
}

/* The first slab's order as a number below 4! = 24. */
static size_t order_for_seed(uint64_t seed)
{
	struct kmem_cache *cache = start(WITH(SLAB_FREELIST_RANDOM), seed, 8192);
	size_t slots[4], rank = 0;

	assert_int_equal(kmem_cache_model(cache)->layout.objs_per_slab, 4);
	for (size_t i = 0; i < 4; i++) {
		size_t smaller = 0;

		slots[i] = next_slot(cache);
		for (size_t k = 0; k < i; k++)
			smaller += slots[k] < slots[i];
		rank = rank * (i + 1) + smaller;
	}
	fixture_close(&fixture);
	return rank;
}

TEST(every_order_is_equally_likely_and_the_seed_decides)
{
	unsigned counts[24] = { 0 };

	for (uint64_t seed = 0; seed < 24 * 200; seed++)
		counts[order_for_seed(seed)]++;
	/* The 99.9% point for 23 degrees of freedom. */
	assert_true(chi_square(counts, 24, 200) < 49.7);
	for (uint64_t seed = 0; seed < 20; seed++) {
		size_t first = order_for_seed(seed);

		assert_int_equal(order_for_seed(seed), first);
	}
}

TEST(frees_are_not_shuffled)
{
	struct kmem_cache *cache = start(WITH(SLAB_FREELIST_RANDOM), 1, 128);
	void *first = kmem_cache_alloc(cache), *second = kmem_cache_alloc(cache);

	kmem_cache_free(cache, first);
	kmem_cache_free(cache, second);
	assert_ptr_equal(kmem_cache_alloc(cache), second);
	assert_ptr_equal(kmem_cache_alloc(cache), first);
	fixture_close(&fixture);
}

/* What is left of a 128-byte object's stored link without @next and its own place, reversed. */
static uintptr_t secret_in(const char *object, const void *next)
{
	uintptr_t word, place = (uintptr_t)(object + 64), reversed = 0;

	for (size_t i = 0; i < sizeof(place); i++, place >>= 8)
		reversed = reversed << 8 | (place & 0xff);
	memcpy(&word, object + 64, sizeof(word));
	return word ^ (uintptr_t)next ^ reversed;
}

static uintptr_t secret_of(struct kmem_cache *cache)
{
	char *object = kmem_cache_alloc(cache);
	uintptr_t secret = secret_in(object, object + 128);

	for (size_t i = 1; i < SLOTS; i++)
		assert_true(secret_in(object + i * 128,
				      i + 1 < SLOTS ? object + (i + 1) * 128 : NULL) == secret);
	return secret;
}

TEST(a_hardened_link_is_next_xor_secret_xor_its_swapped_address)
{
	const struct cache_request apart = { "apart", .object_size = 128, .flags = FLAG_NO_MERGE };
	uintptr_t secret = secret_of(start(WITH(SLAB_FREELIST_HARDENED), 1, 128));

	assert_true(secret != 0);
	assert_true(secret_of(kmem_cache_create(fixture.heap, &apart)) != secret);
	fixture_close(&fixture);
	assert_true(secret_of(start(WITH(SLAB_FREELIST_HARDENED), 2, 128)) != secret);
	fixture_close(&fixture);
}

TEST(a_plain_link_is_the_next_address)
{
	char *object = kmem_cache_alloc(start(0, 1, 128)), *next;

	memcpy(&next, object + 128 + 64, sizeof(next));
	assert_ptr_equal(next, object + 256);
	fixture_close(&fixture);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_generator_is_splitmix64),
		cmocka_unit_test(slots_come_in_address_order_by_default),
		cmocka_unit_test(slabs_share_one_cycle_and_start_anywhere_in_it),
		cmocka_unit_test(every_order_is_equally_likely_and_the_seed_decides),
		cmocka_unit_test(frees_are_not_shuffled),
		cmocka_unit_test(a_hardened_link_is_next_xor_secret_xor_its_swapped_address),
		cmocka_unit_test(a_plain_link_is_the_next_address),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
