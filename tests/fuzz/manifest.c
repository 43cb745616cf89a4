#include "fuzz.h"

#include "session/fs/freeze.h"

static void look_up_all(const struct listing *listing)
{
	for (uint32_t i = 0; i < listing->count; i++)
		listing_find(listing, entry_name(listing, &listing->entries[i]));
	for (uint32_t i = 0; i < listing->child_count; i++)
		look_up_all(&listing->children[i]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE void *bytes = xmemdup(data, size);
	AUTO(manifest) manifest = { 0 };
	AUTO(omissions) omissions = { 0 };

	if (manifest_parse(&manifest, bytes, size) < 0)
		return 0;
	look_up_all(&manifest.root);
	manifest_find(&manifest, "dir/file");
	manifest_omissions(&manifest, &omissions);
	return 0;
}
