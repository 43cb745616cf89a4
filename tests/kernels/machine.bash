# shellcheck shell=bash disable=SC2154
# The virtual machine: a Debian kernel over this machine's /usr and /etc, read-only, with no network.
# The caller sets $build and $scratch.

install_tools() {
	local missing=() package sudo=()

	for package in qemu-system-x86 qemu-utils busybox-static cpio kmod xz-utils \
		e2fsprogs btrfs-progs xfsprogs systemd libpam-systemd dbus; do
		[ "$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
			missing+=("$package")
	done
	((EUID == 0)) || sudo=(sudo)
	((${#missing[@]} == 0)) ||
		"${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
			apt-get install -qq --no-install-recommends "${missing[@]}"
}

newest_kernel() {
	apt-cache pkgnames linux-image-6.1. | grep -x 'linux-image-[0-9.-]*-amd64' | sort -V | tail -n 1
}

# An emulated processor would take seconds to unpack the kernel at every boot.
unpack_vmlinux() {
	local start

	start=$(LC_ALL=C grep -aboP -m 1 '\xfd7zXZ\x00' "$1" | cut -d : -f 1 | head -n 1)
	xz -dc --single-stream < <(tail -c "+$((start + 1))" "$1")
}

# Unpacks the package once, and sets $kernel to where it is. Nothing of it is installed.
fetch_kernel() {
	local package=${KERNEL:-$(newest_kernel)}

	[ -n "$package" ] || die "apt knows no Linux 6.1; set KERNEL to a linux-image package"
	release=${package#linux-image-}
	kernel=$build/kernels/$release
	[ ! -d "$kernel" ] || return 0
	rm -rf "$kernel.new"
	mkdir -p "$kernel.new"
	(cd "$scratch" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$package")
	dpkg-deb -x "$scratch/$package"_*.deb "$kernel.new"
	[ -d "$kernel.new/lib" ] || ln -s usr/lib "$kernel.new/lib"
	depmod -b "$kernel.new" "$release"
	unpack_vmlinux "$kernel.new/boot/vmlinuz-$release" >"$kernel.new/vmlinux"
	mv "$kernel.new" "$kernel"
}

# sudo visits every directory of /usr, which is slow over 9p. So the guest does not see the large
# trees that no test needs, such as documentation and SDKs.
list_bulk() {
	{ find /usr -xdev -mindepth 2 -type d 2>/dev/null || true; } | cut -d / -f 2-4 | sort | uniq -c |
		awk '$1 > 100 && $2 !~ /-linux-gnu|gcc|perl|python|node_modules|systemd/ { print $2 }'
}

make_initramfs() {
	local root=$scratch/initramfs module n=10

	mkdir -p "$root"/{bin,modules}
	cp /bin/busybox "$root/bin"
	cp tests/kernels/init "$root"
	list_bulk >"$root/bulk"
	for module in $(modprobe -d "$kernel" -S "$release" -a --show-depends \
		virtio_pci 9pnet_virtio 9p overlay |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }'); do
		cp "$module" "$root/modules/$((n++))-${module##*/}"
	done
	(cd "$root" && find . | cpio --quiet -o -H newc) >"$scratch/initramfs.cpio"
}

# make_disk FILESYSTEM IMAGE [SIZE]
make_disk() {
	rm -f "$2"
	truncate -s "${3:-16G}" "$2"
	case $1 in
	ext4) mkfs.ext4 -q -E lazy_journal_init=1 "$2" ;;
	btrfs) mkfs.btrfs -q "$2" >/dev/null ;;
	xfs) mkfs.xfs -q -m reflink=1 "$2" ;;
	*) die "no such filesystem here: $1" ;;
	esac
}

# attach NAME IMAGE [FORMAT]: gives the next boot a disk, which the guest finds by that name.
attach() {
	drives+=(-drive "if=none,id=$1,file=$2,format=${3:-raw},cache=writeback,discard=ignore"
		-device "virtio-blk-pci,drive=$1,serial=$1")
}

# attach_volatile NAME IMAGE BACKING: a copy of BACKING with a write cache that dies with qemu.
#
# What qemu writes to a raw image outlives it, whatever the cache mode. But qcow2 keeps the map of
# newly written blocks in qemu's memory until the guest flushes. So of the writes since the last
# flush, those to new blocks are lost and those to others are kept: a disk that reorders.
attach_volatile() {
	qemu-img create -q -f qcow2 -o extended_l2=on,cluster_size=128k -F raw -b "$3" "$2"
	attach "$1" "$2" qcow2,cache-clean-interval=0
}

share() {
	echo "-virtfs"
	echo "local,mount_tag=$1,path=${2//,/,,},security_model=none,readonly=on,multidevs=remap"
}

# power_on JOB...: starts the guest on a job of tests/kernels/guest. Its output is on descriptor 4.
power_on() {
	local shares

	mapfile -t shares < <(share usr /usr && share etc /etc && share dpkg /var/lib/dpkg &&
		share kernel "$kernel" && share checkout "$PWD" && share build "$build" && share scratch "$scratch")
	printf '%q ' "$@" >"$scratch/job"
	# Without address randomisation the emulator can reuse what it has translated.
	nice qemu-system-x86_64 "${accelerator[@]}" -smp 1 -m "${memory:-3G}" -nodefaults -nic none -display none \
		-no-reboot -kernel "$kernel/vmlinux" -initrd "$scratch/initramfs.cpio" \
		-append 'console=ttyS0 quiet panic=-1 mitigations=off norandmaps cryptomgr.notests session-guest' \
		-serial "file:$scratch/console" -serial stdio "${shares[@]}" "${drives[@]}" \
		</dev/null >"$scratch/serial" 2>"$scratch/qemu" &
	machine=$!
	drives=()
	exec 4<"$scratch/serial"
}

power_off() {
	[ -n "${machine-}" ] || return 0
	kill -KILL "$machine" 2>/dev/null || true
	wait "$machine" 2>/dev/null || true
	machine=
}

# relay SECONDS: prints the guest's output up to its line "ready". Fails on that long a silence.
relay() {
	local line

	while IFS= read -r -t "$1" -u 4 line; do
		[ "$line" != ready ] || return 0
		printf '%s\n' "$line"
	done
	return 1
}

# Inside another virtual machine, qemu may offer a KVM that never gets a kernel started.
kvm_works() {
	local status=0

	[ -w /dev/kvm ] || return
	accelerator=(-accel kvm -cpu host)
	power_on true
	relay 10 || status=1
	power_off
	return "$status"
}

# The emulated clock counts instructions. So time limits hold however slow the emulator is, and
# many file operations fall within one tick of their timestamps, as on real hardware.
choose_accelerator() {
	kvm_works || accelerator=(-accel tcg -cpu Nehalem -icount shift=0)
}

make_machine() {
	install_tools
	fetch_kernel
	make_initramfs
	mkfifo "$scratch/serial"
	choose_accelerator
	echo "# Linux $release in qemu, with ${accelerator[1]}"
}
