package profile

import (
	"encoding/binary"
	"encoding/hex"
	"io/fs"
	"strings"
	"time"

	"antlion/internal/sim/host"
)

// A Container lays a persona's image down. In a file or a variable, «NAME» stands for the visitor's honeytoken.
type Container func(*Builder)

// A Builder makes one image, layer by layer.
type Builder struct {
	*host.Image
	draw  func(purpose string) []byte
	minor int
	// deployed is when the operator set the application up.
	deployed time.Time
	// The next file gets this time and owner.
	modified time.Time
	Owner    int
}

func newBuilder(draw func(purpose string) []byte) *Builder {
	b := &Builder{Image: &host.Image{}, draw: draw}
	b.Name, b.PID = b.containerID()[:12], 1
	b.User = host.User{Name: "root", Home: "/root", Shell: "/bin/bash"}
	b.System = &host.System{Groups: []host.Group{{Name: "root"}}}
	b.chooseHardware()
	return b
}

func (b *Builder) containerID() string { return b.hex("container") }

// hex returns 64 digits that depend on the secret, the persona and the purpose.
func (b *Builder) hex(purpose string) string { return hex.EncodeToString(b.draw(purpose)) }

// between returns such a number from low to high.
func (b *Builder) between(purpose string, low, high int) int {
	return low + int(binary.BigEndian.Uint32(b.draw(purpose)))%(high-low+1)
}

func (b *Builder) seconds(purpose string, low, high int) time.Duration {
	return time.Duration(b.between(purpose, low, high)) * time.Second
}

func pick[T any](b *Builder, purpose string, choices []T) T {
	return choices[b.between(purpose, 0, len(choices)-1)]
}

// Layer dates the files that follow.
func (b *Builder) Layer(year int, month time.Month, day int) {
	b.modified = time.Date(year, month, day, 9+day%12, 7*day%60, 11*day%60, 0, time.UTC)
}

// Deploy dates the files that follow, which are the operator's, within three weeks of the last layer.
func (b *Builder) Deploy() {
	b.deployed = b.modified.Add(b.seconds("deployed", 24*3600, 21*24*3600))
	b.modified = b.deployed
}

func (b *Builder) add(name string, f host.File) {
	f.Modified, f.UID, f.GID = b.modified, b.Owner, b.Owner
	b.Add(name, f)
}

// Folders adds folders, given with spaces between.
func (b *Builder) Folders(perm fs.FileMode, names string) {
	for name := range strings.FieldsSeq(names) {
		b.add(name, host.File{Mode: fs.ModeDir | perm})
	}
}

// Link adds a symbolic link.
func (b *Builder) Link(name, target string) {
	b.add(name, host.File{Mode: fs.ModeSymlink | 0o777, Data: []byte(target)})
}

// File adds a text file, in which each visitor sees their own tokens.
func (b *Builder) File(name string, perm fs.FileMode, text string) {
	if !host.HasToken(text) {
		b.add(name, host.File{Mode: perm, Data: []byte(text)})
		return
	}
	b.add(name, host.File{Mode: perm, Generate: func(h *host.Host) []byte { return []byte(h.FillTokens(text)) }})
}

// Setenv adds variables, given as NAME=value, one a line.
func (b *Builder) Setenv(lines string) {
	for line := range strings.Lines(lines) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), "="); ok {
			b.Env = append(b.Env, host.Variable{Name: name, Value: value})
		}
	}
}

// Run adds a process that belongs to the application.
func (b *Builder) Run(p host.Process) {
	p.Resident += b.between("resident "+p.Name, 0, p.Resident/20) &^ 3
	p.Virtual += b.between("virtual "+p.Name, 0, p.Virtual/20) &^ 3
	b.System.Processes = append(b.System.Processes, p)
}

// Listen shows a port as open.
func (b *Builder) Listen(port int) {
	b.System.Sockets = append(b.System.Sockets, host.Socket{LocalPort: port, Inode: b.between("socket", 20000, 900000)})
}

// Neighbours names the other containers on the network.
func (b *Builder) Neighbours(names string) {
	n := &b.System.Network
	n.Neighbours = map[string]host.Address{}
	for i, name := range strings.Fields(names) {
		n.Neighbours[name] = n.Sibling(0, n.Address[3]+1+byte(i))
	}
}

// Connect holds a connection open to a neighbour.
func (b *Builder) Connect(neighbour string, port int) {
	n := b.System.Network
	b.System.Sockets = append(b.System.Sockets, host.Socket{
		Local: n.Address, LocalPort: b.between("port "+neighbour, 32768, 60999), Remote: n.Neighbours[neighbour], RemotePort: port,
		Inode: b.between("socket "+neighbour, 20000, 900000),
	})
}
