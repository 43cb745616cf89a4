// The servers of the tests' little internet: node world.js DIR. What they see goes to DIR/seen.
'use strict';
const { spawn } = require('child_process');
const crypto = require('crypto');
const dgram = require('dgram');
const fs = require('fs');
const http = require('http');
const https = require('https');
const net = require('net');

const dir = process.argv[2];
const seen = (...words) => fs.appendFileSync(`${dir}/seen`, words.join(' ') + '\n');
const ignore = () => {};

// DIR/zone has lines of "NAME TYPE DATA", with all data but that of A in hexadecimal. A name of the
// type SILENT gets no reply.
const types = { A: 1, TXT: 16, SRV: 33, AAAA: 28 };
const zone = () => fs.readFileSync(`${dir}/zone`, 'utf8').trim().split('\n').map(l => l.split(' '));
const counted = data => Buffer.concat([Buffer.from([data.length >> 8, data.length & 255]), data]);

function answer(query, limit, send) {
	const labels = [];
	let at = 12;
	for (; query[at]; at += query[at] + 1) labels.push(query.toString('latin1', at + 1, at + 1 + query[at]));
	const name = labels.join('.');
	const type = query.readUInt16BE(at + 1);
	const known = zone().filter(row => row[0] === name);
	const records = known.filter(row => types[row[1]] === type).map(([, , text]) => {
		const data = type === types.A ? Buffer.from(text.split('.').map(Number)) : Buffer.from(text, 'hex');
		return Buffer.concat([Buffer.from([0xc0, 12, 0, type, 0, 1, 0, 0, 0, 0]), counted(data)]);
	});
	const truncated = at + 5 + Buffer.concat(records).length > limit;
	if (truncated) records.length = 0;
	const header = [query[0], query[1], truncated ? 0x83 : 0x81, known.length ? 0x80 : 0x83, 0, 1, 0, records.length, 0, 0, 0, 0];
	seen('dns', name);
	if (known[0]?.[1] !== 'SILENT') send(Buffer.concat([Buffer.from(header), query.subarray(12, at + 5), ...records]));
}

// Git's smart protocol under /git/, and otherwise the address that was reached.
function web(request, response) {
	const reached = request.socket.localAddress.replace('::ffff:', '');
	seen('web', reached, request.headers.host);
	if (!request.url.startsWith('/git/')) return response.end(`hello from ${reached}\n`);
	const first = request.method === 'GET';
	const git = spawn('git', ['upload-pack', '--stateless-rpc', ...(first ? ['--advertise-refs'] : []), `${dir}/repository`]);
	response.setHeader('Content-Type', `application/x-git-upload-pack-${first ? 'advertisement' : 'result'}`);
	if (first) response.write('001e# service=git-upload-pack\n0000');
	request.pipe(git.stdin.on('error', ignore));
	git.stdout.pipe(response);
}

function digest(socket, done) {
	const hash = crypto.createHash('sha1');
	socket.on('data', bytes => hash.update(bytes)).on('end', () => done(hash.digest('hex')));
}

// A SOCKS 5 proxy that wants the password "p@ss" from a client that offers one. It takes every name
// for the public server's, and sends its last reply in two pieces.
async function socks(client) {
	const ask = reply => new Promise(done => client.once('data', done).write(Buffer.from(reply)));
	const login = (await ask([])).subarray(2).includes(2) && await ask([5, 2]);
	if (login && !login.equals(Buffer.from('\x01\x04user\x04p@ss'))) return client.end(Buffer.from([1, 1]));
	const request = await ask([login ? 1 : 5, 0]);
	const named = request[3] === 3;
	const host = named ? request.subarray(5, -2).toString() : request.subarray(4, -2).join('.');
	const port = request.readUInt16BE(request.length - 2);
	seen('socks', `${host}:${port}`, login ? 'user' : '-');
	client.write(Buffer.from([5, 0, 0, 1, 0]));
	setTimeout(() => {
		client.write(Buffer.alloc(5));
		client.pipe(net.connect(port, named ? '203.0.113.10' : host).on('error', ignore)).pipe(client);
	}, 10);
}

const crowd = [];
const services = {
	7: socket => socket.pipe(socket),
	22: socket => spawn('/usr/sbin/sshd', ['-i', '-f', `${dir}/sshd_config`], { stdio: [socket, socket, 'inherit'] })
		.on('exit', () => socket.destroy()),
	53: socket => socket.on('data', query => answer(query.subarray(2), 65535, reply => socket.write(counted(reply)))),
	1080: socks,
	// Answers only once the client has finished.
	7001: socket => digest(socket, sum => socket.end(sum)),
	// Finishes first, and goes on listening.
	7002: socket => digest(socket.end('goodbye'), sum => seen('upload', sum)),
	// Answers nobody until a thousand wait.
	7003: socket => crowd.push(socket) === 1000 && crowd.splice(0).forEach(one => one.end('all here')),
	7004: socket => socket.once('data', () => socket.write('cut short', () => socket.resetAndDestroy())).resume(),
	7005: ignore,
};

// Like most, this proxy tunnels only to port 443. It takes every name for the public server's.
function proxy() {
	const log = request => seen('proxy', request.method, request.url, request.headers['proxy-authorization'] ?? '-');
	return http.createServer((request, response) => {
		log(request);
		request.pipe(http.request({ host: '203.0.113.10', headers: request.headers }, reply => reply.pipe(response)));
	}).on('connect', (request, client) => {
		log(request);
		client.on('error', ignore);
		if (!request.url.endsWith(':443')) return client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
		client.write('HTTP/1.1 200 OK\r\n\r\n');
		client.pipe(net.connect(443, '203.0.113.10').on('error', ignore)).pipe(client);
	});
}

const pem = fs.readFileSync(`${dir}/server.pem`);
const servers = { 80: http.createServer(web), 443: https.createServer({ key: pem, cert: pem }, web), 3128: proxy() };
for (const [port, serve] of Object.entries(services))
	servers[port] = net.createServer({ allowHalfOpen: true, pauseOnConnect: true }, socket => {
		serve(socket.on('error', ignore));
		if (socket.listenerCount('data')) socket.resume();
	});

const names = dgram.createSocket('udp4').on('message', (query, from) =>
	answer(query, 512, reply => names.send(reply, from.port, from.address)));
Promise.all([
	new Promise(done => names.bind(53, done)),
	...Object.entries(servers).map(([port, server]) => new Promise(done => server.listen({ port, backlog: 4096 }, done))),
]).then(() => seen('ready'));
