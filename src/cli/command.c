/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Messages and exit statuses, the same for every command. */
#include "cli/command.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "util/text.h"

void cli_say(const char *format, ...)
{
	struct strbuf scratch = { 0 };
	char text[2048];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	/* Keeps data and messages in order when both go to one place. */
	fflush(stdout);
	fprintf(stderr, "slabtool: %s\n", text_safe(&scratch, text));
	strbuf_free(&scratch);
}

void cli_show_notes(const struct notes *notes)
{
	for (size_t i = 0; i < notes->count; i++)
		cli_say("%s: %s", notes->items[i].level == NOTE_WARNING ? "warning" : "note",
			notes->items[i].text);
	if (notes->dropped)
		cli_say("warning: %zu more message%s not shown", notes->dropped,
			plural(notes->dropped));
}

int cli_fail(const struct command *command, const struct error *err)
{
	cli_say("%s", err->message);
	if (err->kind == ERROR_USAGE)
		fprintf(stderr, "Try 'slabtool%s%s --help' for more information.\n",
			command->name ? " " : "", command->name ? command->name : "");
	if (err->kind == ERROR_PERMISSION)
		fputs("Try again with sudo, or give --from a file made by 'sudo slabtool snapshot FILE'.\n",
		      stderr);
	return err->kind == ERROR_NO_MATCH ? STATUS_NO : STATUS_TROUBLE;
}

int cli_finish(int status)
{
	bool failed_before = ferror(stdout);
	int errnum = fflush(stdout) ? errno : 0;

	if ((!failed_before && !errnum) || errnum == EPIPE)
		return status;
	cli_say("cannot write to standard output%s%s", errnum ? ": " : "",
		errnum ? strerror(errnum) : "");
	return STATUS_TROUBLE;
}
