#include "net/gateway/answers.h"

#include "session/util/text.h"

#define ANSWERS_MAX (1U << 14)

struct answer {
	struct address address;
	struct hostname *name;
};

/* The oldest comes first. */
struct answers {
	LIST_OF(struct answer);
};

static void forget(struct answers *answers, struct answer *answer)
{
	free(answer->name);
	answers->len--;
	memmove(answer, answer + 1, (answers->at + answers->len - answer) * sizeof(*answer));
}

void answers_add(struct gateway_loop *loop, const struct hostname *name, struct address address)
{
	struct answers *answers;

	if (!loop->answers)
		loop->answers = xcalloc(1, sizeof(*loop->answers));
	answers = loop->answers;
	list_each (answer, answers) {
		if (address_equal(answer->address, address) &&
		    streq(answer->name->text, name->text)) {
			forget(answers, answer);
			break;
		}
	}
	if (answers->len == ANSWERS_MAX)
		forget(answers, answers->at);
	*list_push(answers) = (struct answer){ address, xmemdup(name, sizeof(*name)) };
}

const struct hostname *answers_next(const struct gateway_loop *loop, struct address address,
				    size_t *position)
{
	const struct answers *answers = loop->answers;

	while (answers && *position < answers->len) {
		const struct answer *answer = &answers->at[answers->len - ++*position];

		if (address_equal(answer->address, address))
			return answer->name;
	}
	return NULL;
}
