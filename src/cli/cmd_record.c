/* SPDX-License-Identifier: GPL-2.0-or-later */
/* slabtool record: save samples over time, or over timed runs of a command. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "cli/record_runs.h"
#include "util/text.h"

#define SAMPLE_INTERVAL 1.0
#define PEAK_INTERVAL 0.1
#define RUNS_MAX 10000

struct settings {
	struct input_options input;
	double interval;
	uint64_t count, runs;
	const char *prepare;
	bool quiet;
};

#define AT(member) .offset = offsetof(struct settings, member)

static const struct option_spec option_specs[] = {
	{ .name = "interval",
	  .letter = 'i',
	  .type = OPTION_SECONDS,
	  AT(interval),
	  .argument = "SECONDS",
	  .help = "time between samples (1), or between looks for the peak of a run (0.1)" },
	{ .name = "count",
	  .letter = 'c',
	  .type = OPTION_COUNT,
	  AT(count),
	  .argument = "N",
	  .help = "stop after N samples instead of at a signal" },
	{ .name = "runs",
	  .letter = 'r',
	  .type = OPTION_COUNT,
	  AT(runs),
	  .argument = "N",
	  .max = RUNS_MAX,
	  .help = "run COMMAND N times (1)" },
	{ .name = "prepare",
	  .type = OPTION_TEXT,
	  AT(prepare),
	  .argument = "SCRIPT",
	  .help = "run this shell command, untimed, before each run" },
	{ .name = "quiet", .letter = 'q', AT(quiet), .help = "show no progress" },
	{ 0 },
};

static int check_usage(const struct settings *settings, const struct operands *operands,
		       struct error *err)
{
	bool has_command = operands->count > 1;

	if (!operands->count)
		return error_set(err, ERROR_USAGE, "name the file to record to");
	if (has_command && operands->before_dashes != 1)
		return error_set(err, ERROR_USAGE, "give one file, then --, then the command");
	if (!has_command && (settings->runs || settings->prepare))
		return error_set(err, ERROR_USAGE, "--%s needs a command: FILE -- COMMAND...",
				 settings->runs ? "runs" : "prepare");
	if (has_command && settings->count)
		return error_set(err, ERROR_USAGE,
				 "--count counts samples; for a command, use --runs");
	if (settings->input.from && strcmp(settings->input.from, "-") == 0)
		return error_set(err, ERROR_USAGE,
				 "standard input cannot be sampled more than once");
	if (strcmp(operands->words[0], "-") == 0 && isatty(STDOUT_FILENO))
		return error_set(err, ERROR_USAGE, "not writing a recording to a terminal");
	return 0;
}

/* Listing the aliases makes dentries once. Done beforehand, that does not look like growth. */
static int warm_up(struct recorder *recorder, struct error *err)
{
	struct reading reading = { 0 };
	int rc = recorder_read(recorder, DEPTH_LINKS, &reading, err);

	snapshot_free(reading.snapshot);
	return rc;
}

/* @count is 0 for no limit. A signal brings the last sample forward. */
static int record_series(struct recorder *recorder, double interval, uint64_t count,
			 struct error *err)
{
	double due;

	if (count != 1 && warm_up(recorder, err))
		return -1;
	if (!recorder->quiet && count != 1)
		cli_say("recording to %s every %g s; Ctrl-C ends it", recorder->writer.label,
			interval);
	due = recorder_now();
	for (uint64_t number = 1; number != count && !recorder->stop_signal; number++) {
		if (recorder_sample(recorder, DEPTH_LINKS, err))
			return -1;
		/* After a stall, go on from now instead of catching up in a burst. */
		due = fmax(due + interval, recorder_now());
		do
			recorder_wait(recorder, due, 0);
		while (!recorder->stop_signal && recorder_now() < due);
	}
	if (recorder_sample(recorder, DEPTH_ATTRS, err))
		return -1;
	if (!recorder->quiet)
		cli_say("%zu sample%s added to %s", recorder->writer.sample_count,
			plural(recorder->writer.sample_count), recorder->writer.label);
	return 0;
}

static int record(const struct settings *settings, const struct operands *operands,
		  struct error *err)
{
	bool has_command = operands->count > 1;
	double usual = has_command ? PEAK_INTERVAL : SAMPLE_INTERVAL;
	const struct run_plan plan = { .command = operands->words + 1,
				       .prepare = settings->prepare,
				       .runs = settings->runs ? settings->runs : 1,
				       .interval = settings->interval > 0 ? settings->interval
									  : usual };
	struct recorder recorder;
	int rc;

	if (recorder_open(&recorder, operands->words[0], &settings->input, err))
		return -1;
	recorder.quiet = settings->quiet;
	rc = has_command ? record_runs(&recorder, &plan, err)
			 : record_series(&recorder, plan.interval, settings->count, err);
	return recorder_close(&recorder, rc, err);
}

static int run(int argc, char **argv)
{
	struct settings settings = { 0 };
	const struct option_group groups[] = {
		{ "Options", option_specs, &settings },
		INPUT_GROUP(&settings.input),
	};
	struct operands operands;
	struct error err;
	int rc;

	if (options_parse(&cmd_record, groups, ARRAY_SIZE(groups), argc, argv, &operands, &err) ||
	    check_usage(&settings, &operands, &err))
		return cli_fail(&cmd_record, &err);
	rc = record(&settings, &operands, &err);
	if (rc < 0)
		return cli_fail(&cmd_record, &err);
	return rc ? STATUS_NO : STATUS_OK;
}

const struct command cmd_record = {
	.name = "record",
	.usage = "[OPTION...] FILE\n[OPTION...] [--runs N] FILE -- COMMAND...",
	.summary = "Save samples over time, or over timed runs of a command.",
	.run = run,
};
