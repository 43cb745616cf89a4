#!/usr/bin/env bats
# shellcheck disable=SC2016
# Real toolchains, copied to where their installers would put them, and no settings.

load agents
load ../lib/settings

@test "a C project builds on from where the host left it, with a compiler under the home" {
	cc1=$(gcc -print-prog-name=cc1)
	install -D "$(command -v gcc)" ~/opt/gcc/bin/home-cc
	install -D "$cc1" ~/opt/gcc/"${cc1#/usr/}"
	mkdir -p ~/opt/gcc/lib
	cp -rns /usr/lib/gcc ~/opt/gcc/lib
	PATH=~/opt/gcc/bin:$PATH
	put Makefile 'CC = home-cc' 'main: main.o answer.o'
	put main.c 'int answer(void);' 'int main(void) { return answer(); }'
	put answer.c 'int answer(void) { return 1; }'
	make

	run -0 agent s 'make -q; sed -i s/1/0/ answer.c; make; ./main; home-cc -print-prog-name=cc1'
	says answer.c
	lacks main.c
	says "$HOME/opt/gcc/"
}

@test "a Node project installs offline from the warm cache, with nvm's Node" {
	node=~/.nvm/versions/node/v1
	mkdir -p "$node"/{bin,lib/node_modules}
	cp "$(realpath "$(command -v node)")" "$node/bin"
	cp -rL "$(dirname "$(realpath "$(command -v npm)")")/.." "$node/lib/node_modules/npm"
	ln -s ../lib/node_modules/npm/bin/npm-cli.js "$node/bin/npm"
	PATH=$node/bin:$PATH

	put ~/served/package/package.json '{"name": "greeting", "version": "1.0.0"}'
	put ~/served/package/index.js 'module.exports = "hello"'
	tar -C ~/served -czf ~/served/greeting.tgz package
	background in_network python3 -m http.server -b 127.0.0.1 -d ~/served 8112
	put package.json '{"scripts": {"build": "node build.js"}}'
	put build.js 'console.log(require("greeting") + process.execPath)'
	eventually in_network curl -sf -o /dev/null http://127.0.0.1:8112/
	in_network npm install --no-audit --no-update-notifier http://127.0.0.1:8112/greeting.tgz

	run -0 session run -n s --net none -- \
		sh -ec 'npm run build; npm ci --offline --no-audit; npm run build'
	same "$(grep -cx "hello$node/bin/node" <<<"$output")" 2
}

@test "a Rust project builds on from where the host left it, with rustup's layout" {
	rust=~/.rustup/toolchains/stable
	mkdir -p "$rust"/{bin,lib} ~/.cargo/bin
	sysroot=$(rustc --print sysroot)
	cp "$sysroot"/bin/{rustc,cargo} "$rust/bin"
	cp -rs "$sysroot/lib/rustlib" "$rust/lib"
	for name in cargo rustc; do
		program ~/.cargo/bin/$name "exec $rust/bin/$name \"\$@\""
	done
	put ~/.cargo/credentials.toml 'token = "secret"'
	PATH=~/.cargo/bin:$PATH

	put Cargo.toml '[package]' 'name = "app"' 'version = "1.0.0"' 'edition = "2021"' \
		'[dependencies]' 'answer = { path = "answer" }'
	put src/main.rs 'fn main() { println!("old {}", answer::ANSWER); }'
	put answer/Cargo.toml '[package]' 'name = "answer"' 'version = "1.0.0"'
	put answer/src/lib.rs 'pub const ANSWER: u8 = 42;'
	put .gitignore target
	in_network cargo build --offline

	run -0 agent s 'cargo build --offline; test ! -e ~/.cargo/credentials.toml'
	lacks Compiling
	run -0 agent s 'sed -i s/old/new/ src/main.rs; cargo run --offline'
	says 'Compiling app'
	lacks 'Compiling answer'
	says 'new 42'
}
