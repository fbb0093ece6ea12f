package shell

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"antlion/internal/sim/host"
)

func runW(p *process) {
	if o, _ := p.getopt("h|no-header s|short i|ip-addr"); !o.has("h") {
		p.print(p.uptimeLine(), "\nUSER     TTY      FROM             LOGIN@   IDLE   JCPU   PCPU WHAT\n")
	}
}

func runLast(p *process) {
	if p.Host.BusyBox {
		p.fail("can't open '/var/log/wtmp': No such file or directory")
	} else {
		p.print("\nwtmp begins ", p.Host.Started.Read().UTC().Format(time.ANSIC), "\n")
	}
}

var runNproc = withOptions("all ignore=", func(p *process, o options) {
	ignored, _ := strconv.Atoi(o.value("ignore"))
	p.printf("%d\n", max(1, p.Host.CPUs-max(0, ignored)))
})

func runLscpu(p *process) {
	c, count := p.Host.System.CPU, p.Host.CPUs
	all := fmt.Sprintf("0-%d", count-1)
	for _, line := range [][2]any{
		{"Architecture:", p.Host.Kernel.Machine}, {"CPU op-mode(s):", "32-bit, 64-bit"},
		{"Address sizes:", "46 bits physical, 48 bits virtual"}, {"Byte Order:", "Little Endian"},
		{"CPU(s):", count}, {"On-line CPU(s) list:", all}, {"Vendor ID:", c.Vendor}, {"Model name:", c.Name},
		{"CPU family:", c.Family}, {"Model:", c.Model}, {"Thread(s) per core:", 2}, {"Core(s) per socket:", count / 2},
		{"Socket(s):", 1}, {"Stepping:", c.Stepping}, {"CPU MHz:", fmt.Sprintf("%.3f", c.MHz)}, {"BogoMIPS:", fmt.Sprintf("%.2f", 2*c.MHz)},
		{"Flags:", c.Flags}, {"Hypervisor vendor:", "KVM"}, {"Virtualization type:", "full"}, {"NUMA node(s):", 1}, {"NUMA node0 CPU(s):", all},
	} {
		p.printf("%-37s%v\n", line[0], line[1])
	}
}

// scaledKilobytes writes a size in its largest unit, with a decimal below ten.
func scaledKilobytes(kilobytes int, round func(float64) float64) string {
	const units = "KMGT"
	size, unit := float64(kilobytes), 0
	for ; size >= 1024 && unit < len(units)-1; unit++ {
		size /= 1024
	}
	switch tenths := round(size * 10); {
	case kilobytes == 0:
		return "0"
	case tenths < 100:
		return fmt.Sprintf("%.1f%c", tenths/10, units[unit])
	}
	return fmt.Sprintf("%.0f%c", round(size), units[unit])
}

func runFree(p *process) {
	o, _ := p.getopt("b|bytes k|kibi|kilo m|mebi|mega g|gibi|giga h|human t|total")
	size := func(kilobytes int) string {
		switch {
		case o.has("h") && p.Host.BusyBox:
			return scaledKilobytes(kilobytes, math.Round)
		case o.has("h") && kilobytes == 0:
			return "0B"
		case o.has("h"):
			return scaledKilobytes(kilobytes, math.Floor) + "i"
		case o.has("b"):
			kilobytes <<= 10
		case o.has("m"):
			kilobytes >>= 10
		case o.has("g"):
			kilobytes >>= 20
		}
		return strconv.Itoa(kilobytes)
	}
	margin := 8
	if p.Host.BusyBox {
		margin = 7
	}
	row := func(title string, sizes ...int) {
		p.printf("%-*s", margin, title)
		for _, kilobytes := range sizes {
			p.printf("%12s", size(kilobytes))
		}
		p.print("\n")
	}
	m := p.Host.System.Memory
	p.printf("%*s       total        used        free      shared  buff/cache   available\n", margin, "")
	row("Mem:", m.Total, m.Used(), m.Free, m.Shared, m.Buffers+m.Cached, m.Available())
	row("Swap:", 0, 0, 0)
	if o.has("t") {
		row("Total:", m.Total, m.Used(), m.Free)
	}
}

// mountsToShow returns the file systems that hold the paths, or else those that have a size.
func (p *process) mountsToShow(paths []string) (mounts []host.Mount) {
	all := p.Host.System.Mounts
	for _, m := range slices.Backward(all) {
		seen := slices.ContainsFunc(mounts, func(shown host.Mount) bool { return m.Type == "ext4" && shown.Device == m.Device })
		if len(paths) == 0 && m.Size > 0 && (!seen || p.Host.BusyBox) {
			mounts = slices.Insert(mounts, 0, m)
		}
	}
	for _, name := range paths {
		if _, err := p.Host.Stat(p.lookup(name)); err != nil {
			p.fail("%s: %v", name, err)
			continue
		}
		at, _ := p.Host.Resolve(name)
		p.Budget.Alloc(8 * lineSize)
		mounts = append(mounts, p.Host.MountOf(at))
	}
	return mounts
}

func runDf(p *process) {
	o, _ := p.getopt("h|human-readable|H k m P|portability T|print-type l|local")
	size, titles, width := strconv.Itoa, [2]string{"1K-blocks", "Available"}, 9
	switch {
	case o.has("h"):
		size, titles[0] = func(kilobytes int) string { return scaledKilobytes(kilobytes, math.Ceil) }, "Size"
		if !p.Host.BusyBox {
			titles[1], width = "Avail", 5
		}
	case o.has("m"):
		size, titles[0] = func(kilobytes int) string { return strconv.Itoa(kilobytes >> 10) }, "1M-blocks"
	}
	row := func(device, kind, total, used, free, share, point string) {
		if p.printf("%-14s ", device); p.Host.BusyBox {
			p.print("      ")
		}
		if o.has("T") {
			p.printf("%-7s ", kind)
		}
		p.printf("%*s %*s %*s %4s %s\n", width, total, width, used, width, free, share, point)
	}
	mounts := p.mountsToShow(o.operands)
	if len(mounts) > 0 {
		row("Filesystem", "Type", titles[0], "Used", titles[1], "Use%", "Mounted on")
	}
	for _, m := range mounts {
		share := "-"
		if m.Size > 0 {
			share = strconv.Itoa((100*m.Used+m.Size-1)/m.Size) + "%"
		}
		row(m.Device, m.Type, size(m.Size), size(m.Used), size(m.Size-m.Used), share, m.Point)
	}
}

var runMount = withOptions("l v t|types= o|options= B|bind", func(p *process, o options) {
	const mountFailed = 32
	switch {
	case len(o.operands) > 0 && p.Host.BusyBox:
		p.fail("permission denied (are you root?)")
	case len(o.operands) > 0:
		p.failWith(mountFailed, "%s: permission denied.", o.operands[len(o.operands)-1])
	default:
		for _, m := range p.Host.System.Mounts {
			if !o.has("t") || o.value("t") == m.Type {
				p.printf("%s on %s type %s (%s)\n", m.Device, m.Point, m.Type, m.Options)
			}
		}
	}
})

func countedUnit(count int, unit string) string {
	if count != 1 {
		unit += "s"
	}
	return strconv.Itoa(count) + " " + unit
}

// uptimeLine is what uptime prints, and w and top start with.
func (p *process) uptimeLine() string {
	minutes, load := int(p.Host.Uptime().Minutes()), p.Host.Load()
	up := fmt.Sprintf("%2d:%02d", minutes/60%24, minutes%60)
	if minutes/60%24 == 0 {
		up = fmt.Sprintf("%d min", minutes%60)
	}
	if days := minutes / (24 * 60); days > 0 {
		up = countedUnit(days, "day") + ", " + up
	}
	return fmt.Sprintf(" %s up %s,  0 users,  load average: %.2f, %.2f, %.2f", p.Host.Now.Read().UTC().Format(time.TimeOnly), up, load[0], load[1], load[2])
}

func runUptime(p *process) {
	switch o, _ := p.getopt("p|pretty s|since"); {
	case o.has("s"):
		p.println(p.Host.Booted.Read().UTC().Format(time.DateTime))
	case o.has("p"):
		var parts []string
		left := int(p.Host.Uptime().Minutes())
		for _, unit := range []struct {
			name    string
			minutes int
		}{{"year", 365 * 24 * 60}, {"week", 7 * 24 * 60}, {"day", 24 * 60}, {"hour", 60}, {"minute", 1}} {
			if left >= unit.minutes {
				parts, left = append(parts, countedUnit(left/unit.minutes, unit.name)), left%unit.minutes
			}
		}
		p.println("up " + strings.Join(parts, ", "))
	default:
		p.println(p.uptimeLine())
	}
}
