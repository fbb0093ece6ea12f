package profile

import (
	"encoding/base32"
	"fmt"

	"antlion/internal/sim/host"
)

// A kernel is one that a cloud server's distribution shipped.
type kernel struct{ release, version, builder string }

const (
	jammyTools    = "(gcc (Ubuntu 11.4.0-1ubuntu1~22.04) 11.4.0, GNU ld (GNU Binutils for Ubuntu) 2.38)"
	nobleTools    = "(x86_64-linux-gnu-gcc-13 (Ubuntu 13.3.0-6ubuntu2~24.04) 13.3.0, GNU ld (GNU Binutils for Ubuntu) 2.42)"
	bookwormTools = "(debian-kernel@lists.debian.org) (gcc-12 (Debian 12.2.0-14) 12.2.0, GNU ld (GNU Binutils for Debian) 2.40)"
)

var kernels = []kernel{
	{"5.15.0-130-generic", "#140-Ubuntu SMP Wed Dec 18 17:59:53 UTC 2024", "(buildd@lcy02-amd64-041) " + jammyTools},
	{"5.15.0-134-generic", "#145-Ubuntu SMP Wed Feb 12 20:08:39 UTC 2025", "(buildd@lcy02-amd64-081) " + jammyTools},
	{"5.15.0-139-generic", "#149-Ubuntu SMP Fri Apr 11 22:06:13 UTC 2025", "(buildd@lcy02-amd64-029) " + jammyTools},
	{"6.8.0-51-generic", "#52-Ubuntu SMP PREEMPT_DYNAMIC Thu Dec  5 13:09:44 UTC 2024", "(buildd@lcy02-amd64-091) " + nobleTools},
	{"6.8.0-57-generic", "#59-Ubuntu SMP PREEMPT_DYNAMIC Sat Mar 15 17:40:59 UTC 2025", "(buildd@lcy02-amd64-040) " + nobleTools},
	{"6.8.0-60-generic", "#63-Ubuntu SMP PREEMPT_DYNAMIC Tue Apr 15 19:04:15 UTC 2025", "(buildd@lcy02-amd64-054) " + nobleTools},
	{"6.1.0-31-cloud-amd64", "#1 SMP PREEMPT_DYNAMIC Debian 6.1.128-1 (2025-02-07)", bookwormTools},
	{"6.1.0-32-amd64", "#1 SMP PREEMPT_DYNAMIC Debian 6.1.129-1 (2025-03-06)", bookwormTools},
}

const (
	commonFlags = "fpu vme de pse tsc msr pae mce cx8 apic sep mtrr pge mca cmov pat pse36 clflush mmx fxsr sse sse2 ht syscall nx " +
		"pdpe1gb rdtscp lm constant_tsc rep_good nopl nonstop_tsc cpuid tsc_known_freq pni pclmulqdq ssse3 fma cx16 sse4_1 sse4_2 " +
		"x2apic movbe popcnt aes xsave avx f16c rdrand hypervisor lahf_lm abm 3dnowprefetch fsgsbase bmi1 avx2 smep bmi2 rdseed adx " +
		"smap clflushopt clwb xsaveopt xsavec xgetbv1 arat"
	intelFlags = commonFlags + " avx512f avx512dq avx512cd avx512bw avx512vl pku ospke"
	amdFlags   = commonFlags + " cmp_legacy cr8_legacy sse4a misalignsse topoext sha_ni clzero rdpid"
)

var cpus = []host.CPU{
	{Vendor: "GenuineIntel", Name: "Intel(R) Xeon(R) Platinum 8259CL CPU @ 2.50GHz", Flags: intelFlags, Family: 6, Model: 85, Stepping: 7, MHz: 2499.998, CacheKB: 36608},
	{Vendor: "GenuineIntel", Name: "Intel(R) Xeon(R) Platinum 8375C CPU @ 2.90GHz", Flags: intelFlags, Family: 6, Model: 106, Stepping: 6, MHz: 2899.964, CacheKB: 55296},
	{Vendor: "GenuineIntel", Name: "Intel(R) Xeon(R) Gold 6248 CPU @ 2.50GHz", Flags: intelFlags, Family: 6, Model: 85, Stepping: 7, MHz: 2494.140, CacheKB: 28160},
	{Vendor: "AuthenticAMD", Name: "AMD EPYC 7R32", Flags: amdFlags, Family: 23, Model: 49, MHz: 2799.996, CacheKB: 512},
	{Vendor: "AuthenticAMD", Name: "AMD EPYC 7763 64-Core Processor", Flags: amdFlags, Family: 25, Model: 1, Stepping: 1, MHz: 2445.432, CacheKB: 512},
}

const kilobytesPerGigabyte = 1 << 20

func (b *Builder) kernel() kernel { return pick(b, "kernel", kernels) }

func (b *Builder) chooseHardware() {
	k := b.kernel()
	b.Kernel = host.Kernel{System: "Linux", Release: k.release, Version: k.version, Machine: "x86_64"}
	b.CPUs = pick(b, "processors", []int{4, 8, 8, 16})
	b.System.CPU = pick(b, "processor", cpus)

	nominal := b.CPUs * pick(b, "memory", []int{2, 4}) * kilobytesPerGigabyte
	part := func(purpose string, low, high int) int {
		return b.between(purpose, nominal*low/1000, nominal*high/1000) &^ 3
	}
	b.System.Memory = host.Memory{
		Total: part("total", 960, 980), Free: part("free", 100, 300), Shared: part("shared", 1, 3),
		Buffers: part("buffers", 10, 30), Cached: part("cached", 300, 420),
	}
	b.System.Network = host.Network{
		Address: host.Address{172, byte(b.between("subnet", 18, 31)), 0, byte(b.between("address", 2, 9))},
		Index:   b.between("interface", 3, 200) * 2,
	}
	b.chooseMounts()
}

func (b *Builder) chooseMounts() {
	const kernelOptions, smallSize = "rw,nosuid,nodev,noexec,relatime", 65536
	size := pick(b, "disk", []int{80, 100, 160, 200, 320}) * kilobytesPerGigabyte / 1000 * b.between("disk size", 960, 975) &^ 3
	used := b.between("disk used", size/6, size/2) &^ 3
	layer := func(name string) string {
		return "/var/lib/docker/overlay2/l/" + base32.StdEncoding.EncodeToString(b.draw("layer " + name))[:26]
	}
	upper := "/var/lib/docker/overlay2/" + b.hex("upper")
	options := fmt.Sprintf("rw,relatime,lowerdir=%s:%s:%s,upperdir=%s/diff,workdir=%[4]s/work", layer("init"), layer("app"), layer("base"), upper)
	b.System.Mounts = []host.Mount{
		{Device: "overlay", Point: "/", Type: "overlay", Options: options, Size: size, Used: used},
		{Device: "proc", Point: "/proc", Type: "proc", Options: kernelOptions},
		{Device: "tmpfs", Point: "/dev", Type: "tmpfs", Options: "rw,nosuid,size=65536k,mode=755,inode64", Size: smallSize},
		{Device: "devpts", Point: "/dev/pts", Type: "devpts", Options: "rw,nosuid,noexec,relatime,gid=5,mode=620,ptmxmode=666"},
		{Device: "sysfs", Point: "/sys", Type: "sysfs", Options: "ro,nosuid,nodev,noexec,relatime"},
		{Device: "cgroup", Point: "/sys/fs/cgroup", Type: "cgroup2", Options: "ro,nosuid,nodev,noexec,relatime,nsdelegate,memory_recursiveprot"},
		{Device: "mqueue", Point: "/dev/mqueue", Type: "mqueue", Options: kernelOptions},
		{Device: "shm", Point: "/dev/shm", Type: "tmpfs", Options: kernelOptions + ",size=65536k,inode64", Size: smallSize},
	}
	disk := pick(b, "disk name", []string{"/dev/sda1", "/dev/vda1", "/dev/nvme0n1p1"})
	for _, point := range []string{"/etc/resolv.conf", "/etc/hostname", "/etc/hosts"} {
		b.System.Mounts = append(b.System.Mounts, host.Mount{
			Device: disk, Point: point, Type: "ext4", Options: "rw,relatime,discard,errors=remount-ro", Size: size, Used: used,
		})
	}
}
