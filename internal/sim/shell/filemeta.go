package shell

import (
	"fmt"
	"hash/crc32"
	"io/fs"
	"math"
	"strconv"
	"strings"
)

// fileKind returns a file's letter in ls and its description in stat.
func fileKind(mode fs.FileMode) (letter byte, description string) {
	switch {
	case mode.IsDir():
		return 'd', "directory"
	case mode&fs.ModeSymlink != 0:
		return 'l', "symbolic link"
	case mode&fs.ModeDevice != 0:
		return 'c', "character special file"
	case mode&fs.ModeSocket != 0:
		return 's', "socket"
	}
	return '-', "regular file"
}

// octalMode returns the twelve bits that chmod speaks of.
func octalMode(mode fs.FileMode) uint32 {
	bits := uint32(mode.Perm())
	for i, flag := range []fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if mode&flag != 0 {
			bits |= 0o1000 << i
		}
	}
	return bits
}

func modeLetters(mode fs.FileMode) string {
	text := []byte(mode.Perm().String())
	text[0], _ = fileKind(mode)
	for i, letters := range []string{"Ss", "Ss", "Tt"} {
		if octalMode(mode)&(0o4000>>i) != 0 {
			text[3+3*i] = letters[mode>>(6-3*i)&1]
		}
	}
	return string(text)
}

func (p *process) sizeOf(n inode) int {
	switch {
	case n.Mode.IsDir():
		if at := p.Host.Abs(n.name) + "/"; strings.HasPrefix(at, "/proc/") || strings.HasPrefix(at, "/sys/") {
			return 0
		}
		return blockSize
	case n.Generate == nil:
		return len(n.Data)
	case strings.HasPrefix(p.Host.Abs(n.name), "/proc/") || n.Mode&fs.ModeDevice != 0:
		return 0
	}
	size := len(p.Host.Content(n.File))
	p.Budget.Allocated(size)
	return size
}

// diskSize is the bytes of the whole blocks that a file takes.
func (p *process) diskSize(n inode) int {
	if n.isLink() {
		return 0
	}
	return (p.sizeOf(n) + blockSize - 1) / blockSize * blockSize
}

// linkCount is 1 for all but folders, as is usual in a container's image.
func (n inode) linkCount() int {
	if n.Mode.IsDir() {
		return 2
	}
	return 1
}

func (p *process) inodeNumber(n inode) uint32 {
	return 1<<20 + crc32.ChecksumIEEE([]byte(p.Host.Name+p.Host.Abs(n.name)))%(1<<22)
}

// accountNames returns a lookup of ids in /etc/passwd or /etc/group.
func (p *process) accountNames(table string) func(id int) string {
	data, _ := p.Host.ReadFile(p.lookup(table))
	names := map[string]string{"0": "root"}
	for _, line := range p.splitLines(data) {
		p.Budget.Step(4)
		if fields := strings.SplitN(line, ":", 4); len(fields) == 4 {
			names[fields[2]] = fields[0]
		}
	}
	return func(id int) string {
		if name, ok := names[strconv.Itoa(id)]; ok {
			return name
		}
		return strconv.Itoa(id)
	}
}

// shortSize is a size as -h prints it, rounded up.
func shortSize(size int) string {
	value, unit := float64(size), 0
	for ; value >= 1024; unit++ {
		value /= 1024
	}
	switch {
	case unit == 0:
		return strconv.Itoa(size)
	case value <= 9.9:
		return fmt.Sprintf("%.1f%c", math.Ceil(value*10)/10, " KMGTPE"[unit])
	}
	return fmt.Sprintf("%.0f%c", math.Ceil(value), " KMGTPE"[unit])
}

// parseCount reads a number with a unit such as K or MB. It is capped so that two can be multiplied.
func parseCount(text string) (int, bool) {
	digits := strings.TrimRight(text, "cbkKMGiB")
	unit, known := countUnits[text[len(digits):]]
	n, err := strconv.ParseUint(digits, 10, 64)
	return min(int(min(n, math.MaxInt32))*unit, math.MaxInt32), known && err == nil
}

var countUnits = map[string]int{
	"": 1, "c": 1, "b": 512, "k": 1 << 10, "K": 1 << 10, "KiB": 1 << 10, "kB": 1e3, "KB": 1e3,
	"M": 1 << 20, "MiB": 1 << 20, "MB": 1e6, "G": 1 << 30, "GiB": 1 << 30, "GB": 1e9,
}
