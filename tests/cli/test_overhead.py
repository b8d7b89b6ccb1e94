# SPDX-License-Identifier: GPL-2.0-or-later
"""slabtool overhead, against the /proc files of real boots."""
import json
import statistics

import harness
from captures import capture, path_of
from machines import PAGE, meminfo, runs, sample, save

MERGED = [f"6.12-4cpu-boot-merge-{n}" for n in (1, 2, 3)]
UNMERGED = [f"6.12-4cpu-boot-nomerge-{n}" for n in (1, 2, 3)]
PARTS = "group", "bookkeeping", "unmatched", "unexplained"


def sides(merged, unmerged, options=("--merged", "--unmerged")):
    return ["overhead"] + [word for option, names in zip(options, (merged, unmerged))
                           for name in names for word in (option, path_of(name))]


def slab(names):
    return [capture(name).meminfo["Slab"] for name in names]


def cache_bytes(boot, names=None):
    return sum(row.slabs * row.pages * PAGE for row in boot.rows
               if names is None or row.name in names)


class Case(harness.TestCase):
    def only(self, rows, scope, name=None):
        found = [row for row in rows if row["scope"] == scope and name in (None, row["name"])]
        self.assertEqual(len(found), 1)
        return found[0]


class Measured(Case):
    def test_the_parts_add_up_to_the_difference_in_slab(self):
        pairs = [(MERGED, UNMERGED), (MERGED[:2], UNMERGED[:1])]
        pairs += [([f"{machine}-merge"], [f"{machine}-nomerge"]) for machine in
                  ("5.10-4cpu-boot", "6.1arm64-4cpu-boot", "7.3-16cpu-busy", "7.3-8cpu2node-load")]
        for merged, unmerged in pairs:
            rows = self.rows(*sides(merged, unmerged))
            total = self.only(rows, "total")
            self.assertEqual(total["basis"], "measured")
            self.assertAlmostEqual(int(total["overhead_bytes"]), statistics.mean(slab(unmerged))
                                   - statistics.mean(slab(merged)), delta=1)
            for key in "before_bytes", "after_bytes", "overhead_bytes":
                self.assertEqual(sum(int(row[key]) for row in rows if row["scope"] in PARTS),
                                 int(total[key]))

    def test_each_merged_cache_is_held_against_its_members(self):
        merged, unmerged = capture(MERGED[0]), capture(UNMERGED[0])
        rows = self.rows(*sides(MERGED[:1], UNMERGED[:1]))
        by_name = {row["name"]: row for row in rows if row["scope"] in PARTS}
        for name in merged.links.keys() & {row.name for row in merged.rows}:
            members = {alias for alias in merged.links if merged.links[alias] == merged.links[name]}
            self.assertEqual([int(by_name[name][key]) for key in ("before_bytes", "after_bytes")],
                             [cache_bytes(merged, {name}), cache_bytes(unmerged, members)])
        self.assertEqual(by_name["kernfs_node_cache"]["scope"], "bookkeeping")
        self.assertEqual(int(self.only(rows, "percpu")["overhead_bytes"]),
                         unmerged.meminfo["Percpu"] - merged.meminfo["Percpu"])

    def test_several_boots_give_their_spread(self):
        total = self.only(self.rows(*sides(MERGED, UNMERGED)), "total")
        self.assertAlmostEqual(int(total["after_sd"]), statistics.stdev(slab(UNMERGED)), delta=1)
        self.assertEqual([int(total[f"before_{key}"]) for key in ("count", "min", "max")],
                         [3, min(slab(MERGED)), max(slab(MERGED))])
        self.assertNotIn("warning", self.succeed(*sides(MERGED, UNMERGED)).stderr)

    def test_the_interval_is_students(self):
        words = [word for option, values in (("--before", (90, 100, 110)),
                                             ("--after", (100, 110, 120)))
                 for kb in values for word in (option, save(self, meminfo(kb)))]
        total = self.only(self.rows("overhead", *words), "total")
        margin = 2.776445 * 10 * (2 / 3) ** 0.5  # t for 4 degrees of freedom
        self.assertAlmostEqual(int(total["low_bytes"]), 1024 * (10 - margin), delta=1)
        self.assertAlmostEqual(int(total["high_bytes"]), 1024 * (10 + margin), delta=1)
        self.assertIn("is within the noise", self.succeed("overhead", *words).stdout)

    def test_pidancets_meminfo_files(self):
        words = ("overhead", "--merged", save(self, meminfo(79908)),
                 "--unmerged", save(self, meminfo(82284)))
        total, = json.loads(self.succeed(*words, "--json").stdout)["overhead"]
        self.assertEqual((total["overhead_bytes"], total["low_bytes"], total["significant"]),
                         (2376 * 1024, None, None))
        text = self.succeed(*words).stdout
        self.assertIn("costs 2.3 MiB (2,376 kB)", text.splitlines()[0])
        self.assertIn("noise between boots is unknown", text)

    def test_slabinfo_files_say_what_cannot_be_matched(self):
        merged, unmerged = capture(MERGED[0]), capture(UNMERGED[0])
        words = ("overhead", "--merged", save(self, merged.files["proc/slabinfo"], "first"),
                 "--unmerged", save(self, unmerged.files["proc/slabinfo"]))
        rows = self.rows(*words)
        self.assertEqual(int(self.only(rows, "total")["overhead_bytes"]),
                         cache_bytes(unmerged) - cache_bytes(merged))
        self.assertEqual({row["name"] for row in rows if row["scope"] == "unmatched"},
                         {row.name for row in merged.rows} ^ {row.name for row in unmerged.rows})
        self.assertEqual({row["names"] for row in rows}, {""})
        self.assertIn("first does not list aliases", self.succeed(*words).stderr)

    def test_csv_exports_compare_like_their_sources(self):
        merged, unmerged = (save(self, self.succeed("-z", "--csv", "--from", path_of(name)).stdout)
                            for name in (MERGED[0], UNMERGED[0]))
        rows = self.rows("overhead", "--merged", merged, "--unmerged", unmerged)
        total = self.only(rows, "total")
        self.assertEqual(int(total["overhead_bytes"]),
                         cache_bytes(capture(UNMERGED[0])) - cache_bytes(capture(MERGED[0])))

    def test_warnings(self):
        for merged, unmerged, warning in [
                (UNMERGED[:1], MERGED[:1], "look swapped"),
                (MERGED[:1], MERGED[1:2], "given as unmerged, but merges"),
                (MERGED[:1], ["6.18-4cpu-boot-nomerge"], "different kernels"),
                (MERGED[:1], ["6.12-16cpu-busy-nomerge-1"], "number of CPUs is 4 .* and 16"),
                (MERGED[:1], ["6.12-4cpu-boot-debugP"], "more than merging"),
                (MERGED[:1], [UNMERGED[0], "6.12-4cpu-boot-debugP"], "mixes settings"),
                (MERGED[:1] * 2, UNMERGED[:1], "more than once")]:
            self.assertRegex(self.succeed(*sides(merged, unmerged)).stderr, warning)

    def test_usage(self):
        self.refuse(*sides(MERGED, []), saying="needs both --merged and --unmerged")
        self.refuse(*sides(MERGED, UNMERGED, ("--merged", "--after")), saying="do not mix")
        self.refuse(*sides(MERGED, UNMERGED), "--cpus", 2, saying="for a prediction")
        self.refuse("overhead", "--before", save(self, meminfo(1)), "--after",
                    save(self, capture(MERGED[0]).files["proc/slabinfo"]),
                    saying="nothing to compare")


class Predicted(Case):
    def test_either_boot_predicts_the_cost_of_not_merging(self):
        real = statistics.mean(slab(UNMERGED)) - statistics.mean(slab(MERGED))
        for name, own_side in (MERGED[0], "before_bytes"), (UNMERGED[0], "after_bytes"):
            rows = self.rows("overhead", "--from", path_of(name))
            total = self.only(rows, "total")
            self.assertEqual({row["basis"] for row in rows}, {"predicted"})
            self.assertAlmostEqual(int(total[own_side]), capture(name).meminfo["Slab"], delta=1)
            self.assertAlmostEqual(int(total["overhead_bytes"]), real, delta=real / 2)
            self.assertAlmostEqual(sum(int(row["overhead_bytes"]) for row in rows
                                       if row["scope"] == "cause"),
                                   int(total["overhead_bytes"]), delta=4)
            self.assertRegex(self.succeed("overhead", "--from", path_of(name)).stdout,
                             r"^Predicted: not merging costs .*% of Slab and .*% of\sRAM")

    def test_a_measurement_has_the_prediction_of_its_change_beside_it(self):
        debug = capture("6.12-4cpu-boot-debugFZPU")
        rows = self.rows("overhead", "--before", path_of(MERGED[0]), "--after", debug.path)
        alone = self.rows("overhead", "--from", path_of(MERGED[0]), "--cmdline", debug.cmdline)
        self.assertEqual(self.only(rows, "prediction") | {"scope": "total"},
                         self.only(alone, "total"))

    def test_a_thin_source_is_refused(self):
        self.refuse("overhead", "--from", save(self, meminfo(1000), "thin"), saying="thin")


class Experiments(Case):
    MERGED = (9, 990, 2000, 0), (10, 1000, 2100, 0), (11, 1010, 2200, 0)
    UNMERGED = (19, 1490, 2900, 0), (20, 1500, 3000, 0), (21, 1510, 3100, 0)

    def words(self, merged, unmerged):
        return "overhead", "--merged", save(self, merged), "--unmerged", save(self, unmerged, "u")

    def test_times_and_memory(self):
        words = self.words(runs(*self.MERGED), runs(*self.UNMERGED))
        rows = self.rows(*words)
        time = self.only(rows, "time", "elapsed")
        self.assertEqual([float(time[f"after_{key}"]) for key in ("mean", "sd", "min", "max")],
                         [20, 1, 19, 21])
        self.assertEqual((time["significant"], time["overhead_bytes"]), ("1", ""))
        self.assertEqual([int(self.only(rows, scope)["after_bytes"]) // 1024
                          for scope in ("first", "total", "peak")], [1490, 1500, 3000])
        text = self.succeed(*words).stdout
        self.assertRegex(text, r"\nmerged +3 +10.000 s +± 1.000 s +9.000 s +11.000 s\n")
        self.assertRegex(text, r"\nunmerged +3 +3,000 kB +± 100 kB +2,900 kB +3,100 kB\n")
        self.assertIn("noise between boots is unknown", text)

    def test_failed_and_unfinished_runs_are_reported_and_left_out(self):
        words = self.words(runs(*self.MERGED),
                           runs((1, 9, 9, 2), *self.UNMERGED) + "memory - 9\nsample 0 before\n")
        rows = self.rows(*words)
        self.assertEqual(float(self.only(rows, "time", "elapsed")["after_mean"]), 20)
        self.assertEqual(int(self.only(rows, "total")["overhead_bytes"]), 500 * 1024)
        self.assertEqual([row["name"].split("/")[-1] for row in rows if row["scope"] == "failed"],
                         ["u: run 1 exited with status 2", "u: run 5 was not finished"])
        self.assertIn("run 1 exited with status 2", self.succeed(*words).stderr)
        self.refuse(*self.words(runs(*self.MERGED), runs((1, 9, 9, 2))),
                    saying="unmerged side has no run that succeeded")

    def test_with_several_boots_each_counts_once(self):
        rows = self.rows(*self.words(runs(*self.MERGED) + runs((10, 1200, 2000, 0), boot="two"),
                                     runs(*self.UNMERGED)))
        total = self.only(rows, "total")
        self.assertEqual((total["before_count"], int(total["before_bytes"])), ("2", 1100 * 1024))
        self.assertEqual(self.only(rows, "time", "elapsed")["before_count"], "4")

    def test_a_recording_without_runs_stands_for_its_last_sample(self):
        words = self.words(sample({"a": 1}), sample({"a": 100}) + sample({"a": 3}))
        self.assertEqual(int(self.only(self.rows(*words), "total")["overhead_bytes"]), 2 * PAGE)
        self.assertIn("u has no runs", self.succeed(*words).stderr)

    def test_different_commands_are_warned_of(self):
        done = self.succeed(*self.words(runs(*self.MERGED), runs(*self.UNMERGED, command="ninja")))
        self.assertIn("different commands: 'make' and 'ninja'", done.stderr)

    def test_recorded_runs_are_joined_by_the_aliases_of_their_last_sample(self):
        merged, unmerged = self.scratch() / "merged", self.scratch() / "unmerged"
        for name, path in (MERGED[0], merged), (UNMERGED[0], unmerged):
            self.succeed("record", "--from", capture(name).unpack(self.scratch()), "--runs", 2,
                         path, "--", "true")
        recorded = self.rows("overhead", "--merged", merged, "--unmerged", unmerged)
        direct = self.rows(*sides(MERGED[:1], UNMERGED[:1]))
        self.assertEqual(*([(row["scope"], row["name"], row["overhead_bytes"]) for row in rows
                            if row["scope"] in PARTS] for rows in (recorded, direct)))


if __name__ == "__main__":
    harness.main()
