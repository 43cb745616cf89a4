#!/usr/bin/env bats
# shellcheck disable=SC2016
# Real toolchains, where their installers would put them, and no settings.

load mirror

setup() {
	scratch_home
	private_network
	git_project
}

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

# builds SCRIPT: it prints "hello" in a session, which leaves nothing outside the project.
builds() {
	run -0 agent s "$1"
	grep -qx hello <<<"$output"
	run -0 session status s
	lacks 'outside the project'
}

@test "npm adds a package from the mirror in a variable" {
	start_mirror
	publish_npm greeting
	export npm_config_registry=$MIRROR/npm/
	put package.json '{"scripts": {"build": "node -p \"require(process.argv[1])\" greeting"}}'
	builds 'npm install --no-audit --no-update-notifier greeting; npm run build'
}

# The host has installed one package, so "node_modules" names the host's store.
pnpm_adds() {
	start_mirror
	PATH=$TOOLCHAINS/pnpm$1/node_modules/.bin:$PATH
	publish_npm first
	publish_npm greeting
	put ~/.npmrc "registry=$MIRROR/npm/"
	put package.json '{}'
	put .gitignore node_modules
	in_network pnpm add first
	builds 'pnpm add greeting; test ! -e .pnpm-store; pnpm exec node -p "require(\"greeting\")"'
	session commit s --ignored
	in_network pnpm remove first
}

@test "pnpm 10 adds a package to what the host installed" {
	pnpm_adds 10
}

@test "pnpm 11 adds a package to what the host installed" {
	pnpm_adds 11
}

@test "pnpm 12 adds a package to what the host installed" {
	pnpm_adds 12
}

@test "uv adds a package, and uvx runs one" {
	start_mirror
	publish_wheel
	export UV_DEFAULT_INDEX=$MIRROR/python
	put pyproject.toml '[project]' 'name = "app"' 'version = "1"' 'requires-python = ">=3.8"'
	in_network uvx greeting
	builds 'uv add greeting; uv run greeting; uvx greeting'
}

@test "pip installs from the mirror in /etc/pip.conf, without its password" {
	start_mirror
	publish_wheel
	put "$BATS_TEST_TMPDIR/etc/pip.conf" '[global]' 'trusted-host = mirror.test' \
		"index-url = ${MIRROR/:\/\//://me:hunter2@}/python"
	cp "$NETWORK_DIR"/{passwd,hosts,resolv.conf,nsswitch.conf} "$BATS_TEST_TMPDIR/etc"
	network_admin mount --no-mtab --bind "$BATS_TEST_TMPDIR/etc" /etc
	builds '! grep hunter2 /etc/pip.conf || exit
		python3 -m pip install --disable-pip-version-check -t lib greeting
		cd lib; python3 -c "import greeting; greeting.main()"'
}

@test "cargo adds a crate from the registry that replaces the public one" {
	start_mirror
	publish_crate
	put ~/.cargo/config.toml '[source.crates-io]' 'replace-with = "ours"' '[source.ours]' \
		"registry = \"$MIRROR/crates/index\"" '[net]' 'git-fetch-with-cli = true'
	put Cargo.toml '[package]' 'name = "app"' 'version = "1.0.0"' 'edition = "2021"' '[dependencies]'
	put src/main.rs 'fn main() { println!("{}", greeting::WORD); }'
	builds 'echo "greeting = \"1\"" >>Cargo.toml; cargo run'
}

@test "Go adds a module, and builds on from the host's cache" {
	start_mirror
	publish_module
	export GOPROXY=$MIRROR/go GONOSUMDB=company.test
	put go.mod 'module app' 'go 1.20'
	put main.go 'package main' 'func main() {}'
	in_network go build -o /dev/null
	put main.go 'package main' 'import "company.test/greeting"' 'func main() { println(greeting.Word) }'
	builds 'go get company.test/greeting; go build -v 2>built; ./app; ! grep runtime built'
}

@test "Maven adds a jar from the mirror in settings.xml, without its password" {
	start_mirror
	publish_jar
	put ~/.m2/settings.xml '<settings>' \
		'<servers><server><id>ours</id><username>me</username><password>hunter2</password></server></servers>' \
		"<mirrors><mirror><id>ours</id><mirrorOf>*</mirrorOf><url>$MIRROR/maven</url></mirror></mirrors>" \
		'</settings>'
	put pom.xml "<project><modelVersion>4.0.0</modelVersion>$(coordinates company app 1)<properties>" \
		'<maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>' \
		'</properties><dependencies/></project>'
	put src/main/java/App.java \
		'class App { public static void main(String[] a) { System.out.println(Greeting.WORD); } }'
	compiler=$(find /usr/share/maven-repo -name 'maven-compiler-plugin-*.jar' -printf '%h\n' | sort -V | tail -1)
	builds "! grep hunter2 ~/.m2/settings.xml || exit
		sed -i 's|<dependencies/>|<dependencies><dependency>$(coordinates company greeting 1)</dependency></dependencies>|' pom.xml
		mvn -B -q org.apache.maven.plugins:maven-compiler-plugin:${compiler##*/}:compile
		echo; java -cp target/classes App"
}

@test "mise installs a pinned Node beside the ones that it has" {
	start_mirror
	node=node-v1.0.0-linux-$(node -p process.arch)
	pack "node/v1.0.0/$node.tar.gz" "$node/bin/node" $'#!/bin/sh\necho hello' "$node/bin/npm" '#!/bin/sh'
	put "$SERVED/node/v1.0.0/SHASUMS256.txt" "$(checksum 256 "node/v1.0.0/$node.tar.gz")  $node.tar.gz"
	put "$SERVED/node/index.json" '[{"version": "v1.0.0", "date": "2020-01-01", "files": []}]'
	export MISE_NODE_MIRROR_URL=$MIRROR/node/
	put ~/.config/mise/config.toml '[settings]' 'use_versions_host = false' 'gpg_verify = false'
	mkdir -p ~/.local/share/mise/installs/node
	put .tool-versions 'node 1.0.0'
	builds 'mise install; mise exec -- node'
	same "$(ls ~/.local/share/mise/installs/node)" ''
}
