package profile

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"antlion/internal/sim/host"
)

func (b *Builder) generated(name string, generate func(*host.Host) []byte) {
	b.add(name, host.File{Mode: 0o444, Generate: generate})
}

func (b *Builder) addProc() {
	b.Folders(0o555, "/proc /proc/net /proc/sys /proc/sys/kernel")
	k := b.kernel()
	for name, text := range map[string]string{
		"version": fmt.Sprintf("Linux version %s %s %s\n", k.release, k.builder, k.version),
		"cmdline": fmt.Sprintf("BOOT_IMAGE=/boot/vmlinuz-%s root=UUID=%s ro console=tty1 console=ttyS0\n", k.release, b.uuid("root")),
		"cpuinfo": b.cpuinfo(), "meminfo": b.meminfo(), "mounts": b.mounts(), "net/tcp": b.tcpTable(), "net/route": b.routeTable(),
		"sys/kernel/hostname": b.Name + "\n", "sys/kernel/osrelease": k.release + "\n", "sys/kernel/ostype": "Linux\n",
		"sys/kernel/random/boot_id": b.uuid("boot id") + "\n",
	} {
		b.File("/proc/"+name, 0o444, text)
	}
	b.generated("/proc/uptime", func(h *host.Host) []byte {
		const idle = 0.96
		return fmt.Appendf(nil, "%.2f %.2f\n", h.Uptime().Seconds(), h.Uptime().Seconds()*float64(h.CPUs)*idle)
	})
	threads := b.between("threads", 280, 640)
	b.generated("/proc/loadavg", func(h *host.Host) []byte {
		load := h.Load()
		return fmt.Appendf(nil, "%.2f %.2f %.2f 1/%d %d\n", load[0], load[1], load[2], threads, h.NextPID())
	})
	b.generated("/proc/net/dev", deviceTable)
	b.Link("/proc/self", strconv.Itoa(b.PID))
	b.Owner = b.User.UID
	for _, p := range b.System.Processes {
		b.addProcess(p)
	}
}

func (b *Builder) addProcess(p host.Process) {
	at := "/proc/" + strconv.Itoa(p.PID)
	b.Folders(0o555, at)
	b.Folders(0o500, at+"/fd")
	for name, text := range map[string]string{
		"cmdline": strings.Join(p.Args, "\x00") + "\x00", "comm": p.Name + "\n", "status": b.status(p), "mounts": b.mounts(),
		"cgroup": "0::/system.slice/docker-" + b.containerID() + ".scope\n",
	} {
		b.File(at+"/"+name, 0o444, text)
	}
	for name, target := range map[string]string{
		"cwd": b.Dir, "root": "/", "exe": b.System.Python.Executable, "net": "../net",
		"fd/0": "/dev/null", "fd/1": "/dev/stdout", "fd/2": "/dev/stderr",
	} {
		b.Link(at+"/"+name, target)
	}
	b.add(at+"/environ", host.File{Mode: 0o400, Generate: func(h *host.Host) (text []byte) {
		for _, v := range h.StartEnviron() {
			text = append(text, v.Name+"="+v.Value+"\x00"...)
		}
		return text
	}})
}

func (b *Builder) uuid(purpose string) string {
	x := b.hex(purpose)
	return x[:8] + "-" + x[8:12] + "-4" + x[13:16] + "-9" + x[17:20] + "-" + x[20:32]
}

// noise returns bytes that differ from one moment to the next.
func noise(h *host.Host, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, h.Name, h.Now.Read().UnixNano()))).Read(data) // never fails
	return data
}

func (b *Builder) status(p host.Process) string {
	// dockerCapabilities are those that Docker leaves to root.
	const dockerCapabilities = 0xa80425fb
	effective, groups := 0, ""
	if b.User.UID == 0 {
		effective = dockerCapabilities
	}
	for _, g := range b.System.Groups {
		groups += strconv.Itoa(g.GID) + " "
	}
	fourTimes := func(id int) string { return strings.Repeat("\t"+strconv.Itoa(id), 4) }
	return fmt.Sprintf("Name:\t%s\nUmask:\t0022\nState:\tS (sleeping)\nTgid:\t%d\nNgid:\t0\nPid:\t%[2]d\nPPid:\t%d\nTracerPid:\t0\n", p.Name, p.PID, p.Parent) +
		fmt.Sprintf("Uid:%s\nGid:%s\nFDSize:\t64\nGroups:\t%s\n", fourTimes(b.User.UID), fourTimes(b.User.GID), groups) +
		fmt.Sprintf("VmSize:\t%8d kB\nVmRSS:\t%8d kB\nVmSwap:\t       0 kB\nThreads:\t%d\n", p.Virtual, p.Resident, p.Threads) +
		fmt.Sprintf("CapInh:\t%016x\nCapPrm:\t%016x\nCapEff:\t%016[2]x\nCapBnd:\t%016[3]x\nCapAmb:\t%016[1]x\n", 0, effective, dockerCapabilities) +
		fmt.Sprintf("NoNewPrivs:\t0\nSeccomp:\t2\nSeccomp_filters:\t1\nCpus_allowed_list:\t0-%d\n", b.CPUs-1)
}

func (b *Builder) cpuinfo() string {
	var text strings.Builder
	c := b.System.CPU
	for i := range b.CPUs {
		fmt.Fprintf(&text, "processor\t: %d\nvendor_id\t: %s\ncpu family\t: %d\nmodel\t\t: %d\nmodel name\t: %s\nstepping\t: %d\n",
			i, c.Vendor, c.Family, c.Model, c.Name, c.Stepping)
		fmt.Fprintf(&text, "cpu MHz\t\t: %.3f\ncache size\t: %d KB\nphysical id\t: 0\nsiblings\t: %d\ncore id\t\t: %d\ncpu cores\t: %d\n",
			c.MHz, c.CacheKB, b.CPUs, i/2, b.CPUs/2)
		fmt.Fprintf(&text, "apicid\t\t: %d\nfpu\t\t: yes\nfpu_exception\t: yes\ncpuid level\t: 13\nwp\t\t: yes\nflags\t\t: %s\nbogomips\t: %.2f\n",
			i, c.Flags, 2*c.MHz)
		text.WriteString("clflush size\t: 64\ncache_alignment\t: 64\naddress sizes\t: 46 bits physical, 48 bits virtual\npower management:\n\n")
	}
	return text.String()
}

func (b *Builder) meminfo() string {
	var text strings.Builder
	m := b.System.Memory
	names := strings.Fields("MemTotal MemFree MemAvailable Buffers Cached SwapCached Active Inactive SwapTotal SwapFree AnonPages Shmem CommitLimit")
	for i, size := range []int{m.Total, m.Free, m.Available(), m.Buffers, m.Cached, 0, m.Used() + m.Cached/4, m.Cached * 3 / 4, 0, 0, m.Used(), m.Shared, m.Total / 2} {
		fmt.Fprintf(&text, "%-16s%8d kB\n", names[i]+":", size)
	}
	return text.String() + "HugePages_Total:       0\nHugePages_Free:        0\nHugepagesize:       2048 kB\n"
}

func (b *Builder) mounts() string {
	var text strings.Builder
	for _, m := range b.System.Mounts {
		fmt.Fprintf(&text, "%s %s %s %s 0 0\n", m.Device, m.Point, m.Type, m.Options)
	}
	return text.String()
}

// kernelHex writes an address as a little-endian kernel does.
func kernelHex(a host.Address) string {
	slices.Reverse(a[:])
	return fmt.Sprintf("%X", a[:])
}

func (b *Builder) tcpTable() string {
	var text strings.Builder
	text.WriteString("  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid  timeout inode\n")
	for i, s := range b.System.Sockets {
		state := "01"
		if s.RemotePort == 0 {
			state = "0A"
		}
		fmt.Fprintf(&text, "%4d: %s:%04X %s:%04X %s 00000000:00000000 00:00000000 00000000 %5d        0 %d 1 0000000000000000 100 0 0 10 0\n",
			i, kernelHex(s.Local), s.LocalPort, kernelHex(s.Remote), s.RemotePort, state, b.User.UID, s.Inode)
	}
	return text.String()
}

func (b *Builder) routeTable() string {
	n := b.System.Network
	return "Iface\tDestination\tGateway \tFlags\tRefCnt\tUse\tMetric\tMask\t\tMTU\tWindow\tIRTT\n" +
		"eth0\t00000000\t" + kernelHex(n.Gateway()) + "\t0003\t0\t0\t0\t00000000\t0\t0\t0\n" +
		"eth0\t" + kernelHex(n.Sibling(0, 0)) + "\t00000000\t0001\t0\t0\t0\t0000FFFF\t0\t0\t0\n"
}

func deviceTable(h *host.Host) []byte {
	text := []byte("Inter-|   Receive                                                |  Transmit\n" +
		" face |bytes    packets errs drop fifo frame compressed multicast|bytes    packets errs drop fifo colls carrier compressed\n")
	for _, device := range []string{"lo", "eth0"} {
		in, out := h.Traffic(device)
		text = fmt.Appendf(text, "%6s: %7d %7d    0    0    0     0          0         0 %8d %7d    0    0    0     0       0          0\n",
			device, in.Bytes, in.Packets, out.Bytes, out.Packets)
	}
	return text
}
