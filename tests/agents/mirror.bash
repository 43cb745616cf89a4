# shellcheck shell=bash
# A company's mirror in the test's own network, on a private address, and packages to put on it.
# Each package is called "greeting", and has the word "hello".

load ../lib/common
load ../lib/network
load ../lib/settings

MIRROR=http://mirror.test:8112
TOOLCHAINS=${SESSION_TEST_AGENTS:?run these with "make test-agents"}/toolchains

# Serves the directory $SERVED at $MIRROR, and puts the package managers on PATH.
start_mirror() {
	[ -e "$TOOLCHAINS/installed" ] || skip "needs micromamba, to install the package managers"
	PATH=$TOOLCHAINS/conda/bin:$PATH
	SERVED=$BATS_TEST_TMPDIR/served
	mkdir -p "$SERVED"
	network_admin ip address add 10.8.0.1 dev lo
	echo '10.8.0.1 mirror.test' >>"$NETWORK_DIR/hosts"
	background in_network python3 -m http.server -b 10.8.0.1 -d "$SERVED" "${MIRROR##*:}" \
		2>"$BATS_TEST_TMPDIR/mirror.log"
	eventually in_network curl -sf -o /dev/null "$MIRROR/"
}

# pack ARCHIVE PATH TEXT [PATH TEXT...]: serves these files as a zip file or a tarball.
pack() {
	local archive=$SERVED/$1 files

	files=$(mktemp -d)
	mkdir -p "${archive%/*}"
	for ((i = 2; i < $#; i += 2)); do
		put "$files/${!i}" "${@:i+1:1}"
	done
	chmod -R +x "$files"
	case $archive in
	*gz | *.crate) (cd "$files" && tar -czf "$archive" -- *) ;;
	*) (cd "$files" && find -- * -type f -exec jar -cMf "$archive" {} +) ;;
	esac
}

# checksum BITS PATH
checksum() {
	"sha$1sum" "$SERVED/$2" | cut -d' ' -f1
}

# publish_npm NAME
publish_npm() {
	pack "npm/$1.tgz" package/package.json "{\"name\": \"$1\", \"version\": \"1.0.0\"}" \
		package/index.js 'module.exports = "hello"'
	jq -n --arg name "$1" --arg url "$MIRROR/npm/$1.tgz" --arg sum "$(checksum 1 "npm/$1.tgz")" \
		'{$name, "dist-tags": {latest: "1.0.0"}, time: {"1.0.0": "2020-01-01T00:00:00.000Z"},
		  versions: {"1.0.0": {$name, version: "1.0.0", dist: {tarball: $url, shasum: $sum}}}}' \
		>"$SERVED/npm/$1"
}

publish_wheel() {
	local info=greeting-1.0.dist-info

	pack python/greeting/greeting-1.0-py3-none-any.whl \
		greeting.py 'def main(): print("hello")' \
		$info/METADATA $'Metadata-Version: 2.1\nName: greeting\nVersion: 1.0' \
		$info/WHEEL $'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any' \
		$info/entry_points.txt $'[console_scripts]\ngreeting = greeting:main' \
		$info/RECORD greeting.py,,
}

# As a git repository of plain files, which is the index that every cargo can read.
publish_crate() {
	local index=$BATS_TEST_TMPDIR/index

	pack crates/greeting.crate \
		greeting-1.0.0/Cargo.toml $'[package]\nname = "greeting"\nversion = "1.0.0"' \
		greeting-1.0.0/src/lib.rs 'pub const WORD: &str = "hello";'
	put "$index/config.json" "{\"dl\": \"$MIRROR/crates/{crate}.crate\"}"
	put "$index/gr/ee/greeting" "$(jq -cn --arg cksum "$(checksum 256 crates/greeting.crate)" \
		'{name: "greeting", vers: "1.0.0", deps: [], features: {}, $cksum}')"
	(cd "$index" && git_project)
	git clone -q --bare "$index" "$SERVED/crates/index"
	git -C "$SERVED/crates/index" update-server-info
}

publish_module() {
	local module=company.test/greeting

	pack go/$module/@v/v1.0.0.zip $module@v1.0.0/go.mod "module $module" \
		$module@v1.0.0/word.go $'package greeting\nconst Word = "hello"'
	put "$SERVED/go/$module/@v/list" v1.0.0
	put "$SERVED/go/$module/@v/v1.0.0.mod" "module $module"
	put "$SERVED/go/$module/@v/v1.0.0.info" '{"Version": "v1.0.0"}'
}

# Maven's own plugins come from the mirror too. They are Debian's.
publish_jar() {
	local dir=$SERVED/maven/company/greeting/1 classes=$BATS_TEST_TMPDIR/classes

	cp -rs /usr/share/maven-repo "$SERVED/maven"
	# They import JUnit's list of versions, which they do not need, and Debian does not install.
	publish_pom org.junit junit-bom debian
	publish_pom company greeting 1
	put "$classes/Greeting.java" 'public interface Greeting { String WORD = "hello"; }'
	javac "$classes/Greeting.java"
	jar -cf "$dir/greeting-1.jar" -C "$classes" Greeting.class
}

# publish_pom GROUP ARTIFACT VERSION
publish_pom() {
	local path=$SERVED/maven/${1//.//}/$2/$3/$2-$3.pom

	[ -e "$path" ] ||
		put "$path" "<project><modelVersion>4.0.0</modelVersion>$(coordinates "$@")</project>"
}

coordinates() {
	echo "<groupId>$1</groupId><artifactId>$2</artifactId><version>$3</version>"
}
