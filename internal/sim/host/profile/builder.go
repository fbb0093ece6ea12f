package profile

import (
	"encoding/binary"
	"encoding/hex"
	"io/fs"
	"strings"
	"time"

	"antlion/internal/sim/host"
)

// A builder makes one image, layer by layer.
type builder struct {
	*host.Image
	persona string
	draw    func(purpose string) []byte
	minor   int
	// deployed is when the operator set the application up.
	deployed time.Time
	// The next file gets this time and owner.
	modified time.Time
	owner    int
}

func newBuilder(persona string, draw func(purpose string) []byte) *builder {
	b := &builder{Image: &host.Image{}, persona: persona, draw: draw}
	b.Name, b.PID = b.containerID()[:12], 1
	b.User = host.User{Name: "root", Home: "/root", Shell: "/bin/bash"}
	b.System = &host.System{Groups: []host.Group{{Name: "root"}}}
	b.chooseHardware()
	return b
}

func (b *builder) containerID() string { return b.hex("container") }

// hex returns 64 digits that depend on the secret, the persona and the purpose.
func (b *builder) hex(purpose string) string { return hex.EncodeToString(b.draw(purpose)) }

// between returns such a number from low to high.
func (b *builder) between(purpose string, low, high int) int {
	return low + int(binary.BigEndian.Uint32(b.draw(purpose)))%(high-low+1)
}

func (b *builder) seconds(purpose string, low, high int) time.Duration {
	return time.Duration(b.between(purpose, low, high)) * time.Second
}

func pick[T any](b *builder, purpose string, choices []T) T {
	return choices[b.between(purpose, 0, len(choices)-1)]
}

// layer dates the files that follow.
func (b *builder) layer(year int, month time.Month, day int) {
	b.modified = time.Date(year, month, day, 9+day%12, 7*day%60, 11*day%60, 0, time.UTC)
}

// deploy dates the files that follow, which are the operator's, within three weeks of the last layer.
func (b *builder) deploy() {
	b.deployed = b.modified.Add(b.seconds("deployed", 24*3600, 21*24*3600))
	b.modified = b.deployed
}

func (b *builder) add(name string, f host.File) {
	f.Modified, f.UID, f.GID = b.modified, b.owner, b.owner
	b.Add(name, f)
}

func (b *builder) folders(perm fs.FileMode, names string) {
	for name := range strings.FieldsSeq(names) {
		b.add(name, host.File{Mode: fs.ModeDir | perm})
	}
}

func (b *builder) link(name, target string) {
	b.add(name, host.File{Mode: fs.ModeSymlink | 0o777, Data: []byte(target)})
}

// file adds a text file, in which each visitor sees their own tokens.
func (b *builder) file(name string, perm fs.FileMode, text string) {
	if !host.HasToken(text) {
		b.add(name, host.File{Mode: perm, Data: []byte(text)})
		return
	}
	b.add(name, host.File{Mode: perm, Generate: func(h *host.Host) []byte { return []byte(h.FillTokens(text)) }})
}

// setenv adds variables, given as NAME=value, one a line.
func (b *builder) setenv(lines string) {
	for line := range strings.Lines(lines) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), "="); ok {
			b.Env = append(b.Env, host.Variable{Name: name, Value: value})
		}
	}
}

// run adds a process that belongs to the application.
func (b *builder) run(p host.Process) {
	p.Resident += b.between("resident "+p.Name, 0, p.Resident/20) &^ 3
	p.Virtual += b.between("virtual "+p.Name, 0, p.Virtual/20) &^ 3
	b.System.Processes = append(b.System.Processes, p)
}

func (b *builder) listen(port int) {
	b.System.Sockets = append(b.System.Sockets, host.Socket{LocalPort: port, Inode: b.between("socket", 20000, 900000)})
}

// neighbours names the other containers on the network.
func (b *builder) neighbours(names string) {
	n := &b.System.Network
	n.Neighbours = map[string]host.Address{}
	for i, name := range strings.Fields(names) {
		n.Neighbours[name] = n.Sibling(0, n.Address[3]+1+byte(i))
	}
}

// connect holds a connection open to a neighbour.
func (b *builder) connect(neighbour string, port int) {
	n := b.System.Network
	b.System.Sockets = append(b.System.Sockets, host.Socket{
		Local: n.Address, LocalPort: b.between("port "+neighbour, 32768, 60999), Remote: n.Neighbours[neighbour], RemotePort: port,
		Inode: b.between("socket "+neighbour, 20000, 900000),
	})
}
