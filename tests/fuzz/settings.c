/* Any text parses or gets a message, and an untrusted project's never loosens anything. */
#include "fuzz.h"

#include "session/config/policy.h"
#include "session/config/profile.h"
#include "session/config/scrub.h"

static void check_only_tightened(const struct settings *settings)
{
	size_t loosened = settings->ro.len + settings->rw.len + settings->env.len +
			  settings->env_files.len + settings->env_commands.len +
			  settings->allow_hosts.len + settings->host_ports.len +
			  settings->publish.len + settings->packages.len;
	struct policy *policy = policy_for_project(settings);

	for (int hook = 0; hook < HOOK_COUNT; hook++)
		loosened += settings->hooks[hook].len;
	require(!loosened && !settings->profile && !settings->ssh_agent && !settings->gpu);
	require(settings->net >= NET_PUBLIC);
	require(policy_judge(policy, "a/.envrc", false).class != PATH_ORDINARY);
	policy_free(policy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(profiles) profiles = { 0 };
	AUTO(buffer) text = { 0 };
	AUTO(buffer) scrubbed = { 0 };
	AUTO(strings) names = { 0 };
	AUTO(error) err = { 0 };

	buffer_add(&text, data, size);
	for (enum settings_source source = SOURCE_USER; source <= SOURCE_PROJECT; source++) {
		struct settings *settings = settings_new("/project");

		error_release(&err);
		require(settings_parse(settings, &text, "file", source, &err) == 0 || err.message);
		if (source == SOURCE_PROJECT)
			check_only_tightened(settings);
		settings_free(settings);
	}
	profiles_parse(&profiles, "name", buffer_text(&text), text.len, "file", &err);
	scrub_conf(SETTING_TOOL, buffer_text(&text), &scrubbed);
	scrub_xml(buffer_text(&text), &scrubbed);
	scrub_shell(buffer_text(&text), true, &scrubbed, &names);
	scrub_script(buffer_text(&text), &scrubbed);
	return 0;
}
