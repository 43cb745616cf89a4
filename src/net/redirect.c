/*
 * In nft's language:
 *
 *   table inet session {
 *           chain session {
 *                   type nat hook output priority -100
 *                   ip daddr 127.0.0.0/8 accept
 *                   ip6 daddr ::1 accept
 *                   meta l4proto tcp redirect to :PORT
 *           }
 *   }
 */
#include "net/redirect.h"

#include "net/wire/netlink.h"
#include "session/net/socket.h"
#include "session/util/error.h"

#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter_ipv4.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>

#define NAME "session"

struct expression {
	size_t element, data;
};

static void add_message(struct netlink *batch, int type)
{
	struct nfgenmsg header = { .nfgen_family = NFPROTO_INET };

	netlink_message(batch, NFNL_SUBSYS_NFTABLES << 8 | type, NLM_F_CREATE | NLM_F_APPEND,
			&header, sizeof(header));
}

static void mark_batch(struct netlink *batch, int type)
{
	struct nfgenmsg header = { .res_id = htons(NFNL_SUBSYS_NFTABLES) };

	netlink_message(batch, type, 0, &header, sizeof(header));
}

static void add_table_and_chain(struct netlink *batch)
{
	size_t hook;

	add_message(batch, NFT_MSG_NEWTABLE);
	netlink_put_text(batch, NFTA_TABLE_NAME, NAME);
	add_message(batch, NFT_MSG_NEWCHAIN);
	netlink_put_text(batch, NFTA_CHAIN_TABLE, NAME);
	netlink_put_text(batch, NFTA_CHAIN_NAME, NAME);
	netlink_put_text(batch, NFTA_CHAIN_TYPE, "nat");
	hook = netlink_begin_nest(batch, NFTA_CHAIN_HOOK);
	netlink_put_be32(batch, NFTA_HOOK_HOOKNUM, NF_INET_LOCAL_OUT);
	netlink_put_be32(batch, NFTA_HOOK_PRIORITY, NF_IP_PRI_NAT_DST);
	netlink_end_nest(batch, hook);
}

static size_t begin_rule(struct netlink *batch)
{
	add_message(batch, NFT_MSG_NEWRULE);
	netlink_put_text(batch, NFTA_RULE_TABLE, NAME);
	netlink_put_text(batch, NFTA_RULE_CHAIN, NAME);
	return netlink_begin_nest(batch, NFTA_RULE_EXPRESSIONS);
}

static struct expression begin_expression(struct netlink *batch, const char *name)
{
	size_t element = netlink_begin_nest(batch, NFTA_LIST_ELEM);

	netlink_put_text(batch, NFTA_EXPR_NAME, name);
	return (struct expression){ element, netlink_begin_nest(batch, NFTA_EXPR_DATA) };
}

static void end_expression(struct netlink *batch, struct expression expression)
{
	netlink_end_nest(batch, expression.data);
	netlink_end_nest(batch, expression.element);
}

static void put_value(struct netlink *batch, int type, const void *value, size_t len)
{
	size_t nest = netlink_begin_nest(batch, type);

	netlink_put(batch, NFTA_DATA_VALUE, value, len);
	netlink_end_nest(batch, nest);
}

static void match_register(struct netlink *batch, const void *value, size_t len)
{
	struct expression compare = begin_expression(batch, "cmp");

	netlink_put_be32(batch, NFTA_CMP_SREG, NFT_REG_1);
	netlink_put_be32(batch, NFTA_CMP_OP, NFT_CMP_EQ);
	put_value(batch, NFTA_CMP_DATA, value, len);
	end_expression(batch, compare);
}

static void match_meta(struct netlink *batch, int key, uint8_t value)
{
	struct expression meta = begin_expression(batch, "meta");

	netlink_put_be32(batch, NFTA_META_KEY, key);
	netlink_put_be32(batch, NFTA_META_DREG, NFT_REG_1);
	end_expression(batch, meta);
	match_register(batch, &value, sizeof(value));
}

static void match_header(struct netlink *batch, size_t offset, const void *value, size_t len)
{
	struct expression payload = begin_expression(batch, "payload");

	netlink_put_be32(batch, NFTA_PAYLOAD_BASE, NFT_PAYLOAD_NETWORK_HEADER);
	netlink_put_be32(batch, NFTA_PAYLOAD_OFFSET, offset);
	netlink_put_be32(batch, NFTA_PAYLOAD_LEN, len);
	netlink_put_be32(batch, NFTA_PAYLOAD_DREG, NFT_REG_1);
	end_expression(batch, payload);
	match_register(batch, value, len);
}

static void add_exemption(struct netlink *batch, int family, size_t offset, const void *prefix,
			  size_t len)
{
	size_t rule = begin_rule(batch), data, verdict;
	struct expression immediate;

	match_meta(batch, NFT_META_NFPROTO, family);
	match_header(batch, offset, prefix, len);
	immediate = begin_expression(batch, "immediate");
	netlink_put_be32(batch, NFTA_IMMEDIATE_DREG, NFT_REG_VERDICT);
	data = netlink_begin_nest(batch, NFTA_IMMEDIATE_DATA);
	verdict = netlink_begin_nest(batch, NFTA_DATA_VERDICT);
	netlink_put_be32(batch, NFTA_VERDICT_CODE, NF_ACCEPT);
	netlink_end_nest(batch, verdict);
	netlink_end_nest(batch, data);
	end_expression(batch, immediate);
	netlink_end_nest(batch, rule);
}

static void add_redirection(struct netlink *batch, uint16_t port)
{
	size_t rule = begin_rule(batch);
	struct expression expression;

	match_meta(batch, NFT_META_L4PROTO, IPPROTO_TCP);
	expression = begin_expression(batch, "immediate");
	netlink_put_be32(batch, NFTA_IMMEDIATE_DREG, NFT_REG_1);
	put_value(batch, NFTA_IMMEDIATE_DATA, &(uint16_t){ htons(port) }, sizeof(port));
	end_expression(batch, expression);
	expression = begin_expression(batch, "redir");
	netlink_put_be32(batch, NFTA_REDIR_REG_PROTO_MIN, NFT_REG_1);
	end_expression(batch, expression);
	netlink_end_nest(batch, rule);
}

int redirect_install(int filter, uint16_t port)
{
	AUTO(netlink) batch = { 0 };

	mark_batch(&batch, NFNL_MSG_BATCH_BEGIN);
	add_table_and_chain(&batch);
	add_exemption(&batch, NFPROTO_IPV4, offsetof(struct iphdr, daddr),
		      &(uint8_t){ IN_LOOPBACKNET }, 1);
	add_exemption(&batch, NFPROTO_IPV6, offsetof(struct ip6_hdr, ip6_dst), &in6addr_loopback,
		      sizeof(in6addr_loopback));
	add_redirection(&batch, port);
	mark_batch(&batch, NFNL_MSG_BATCH_END);
	return netlink_talk(filter, &batch, NULL, NULL);
}

/* IPv6 has its own name for the option, with the same number. */
int redirect_destination(int fd, struct address *address, uint16_t *port)
{
	int level = address_family(socket_name(fd, NULL)) == AF_INET ? SOL_IP : SOL_IPV6;
	union socket_address meant;
	socklen_t len = sizeof(meant);

	if (getsockopt(fd, level, SO_ORIGINAL_DST, &meant, &len) < 0)
		return or_errno(-1);
	*address = address_from_socket(&meant.any, port);
	return 0;
}
