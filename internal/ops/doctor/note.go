package doctor

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/google/renameio/v2"

	"antlion/alerts"
)

const (
	noteName = "sensor.json"
	// A note counts only while its sensor holds this file's lock. A pid would
	// not do: it is used again, and means nothing in another container.
	lockName = "sensor.lock"
)

// ErrNotRunning says that no sensor has the data folder.
var ErrNotRunning = errors.New("no sensor is running")

// A Note is what a running sensor leaves in its data folder. It holds no secret.
type Note struct {
	// Run tells this start from every other.
	Run     string    `json:"run"`
	PID     int       `json:"pid"`
	Started time.Time `json:"started"`
	Decoys  []Port    `json:"decoys"`
	Console *Port     `json:"console,omitempty"`
	// StoreTrouble says why the store cannot write, while it cannot.
	StoreTrouble string                 `json:"store_trouble,omitempty"`
	Channels     []alerts.ChannelStatus `json:"channels"`
	GeoIPBuilt   time.Time              `json:"geoip_built,omitzero"`
	MaxDisk      int64                  `json:"max_disk"`
	Confinement  []Restraint            `json:"confinement"`
	Workers      *Workers               `json:"workers,omitempty"`
	Signatures   *Signatures            `json:"signatures,omitempty"`
	// Forwarding is nil for a lone sensor.
	Forwarding *Forwarding `json:"forwarding,omitempty"`
}

// Signatures says what came of the operator's own signature files.
type Signatures struct {
	Added    int `json:"added"`
	BadFiles int `json:"bad_files"`
}

// A Port is one of the sensor's listeners.
type Port struct {
	Persona string         `json:"persona,omitempty"`
	Addr    netip.AddrPort `json:"address"`
	TLS     bool           `json:"tls"`
}

// A Restraint is one means of confinement, such as seccomp.
type Restraint struct {
	Name string `json:"name"`
	On   bool   `json:"on"`
	// Why says why it is off.
	Why string `json:"why,omitempty"`
}

// A Notebook keeps a sensor's note, from [OpenNotebook] until Close.
type Notebook struct {
	dir, run string
	started  time.Time
	lock     *os.File
	written  []byte
}

// OpenNotebook is for the process that has the store in dir open for writing.
func OpenNotebook(dir string) (*Notebook, error) {
	// Before the lock, which would make a dead sensor's note look alive.
	if err := os.Remove(filepath.Join(dir, noteName)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("remove the last sensor's note: %w", err)
	}
	lock, err := os.OpenFile(filepath.Join(dir, lockName), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, fmt.Errorf("open the note's lock: %w", err)
	}
	// This waits only for a reader, which lets go at once.
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(fmt.Errorf("lock %s: %w", lock.Name(), err), lock.Close())
	}
	return &Notebook{dir: dir, run: rand.Text(), started: time.Now().UTC().Truncate(time.Second), lock: lock}, nil
}

// Run returns the Run field of its notes.
func (b *Notebook) Run() string { return b.run }

// Write replaces the note if it has changed. It fills in Run, PID and Started.
func (b *Notebook) Write(n Note) error {
	n.Run, n.PID, n.Started = b.run, os.Getpid(), b.started
	encoded, err := json.MarshalIndent(n, "", "  ")
	if err != nil || bytes.Equal(encoded, b.written) {
		return err
	}
	path := filepath.Join(b.dir, noteName)
	if err := renameio.WriteFile(path, encoded, 0o600, renameio.WithTempDir(b.dir)); err != nil && overwrite(path, encoded) != nil {
		// The old note would go on saying that all is well.
		_, b.written = os.Remove(path), nil
		return fmt.Errorf("write the sensor's note: %w", err)
	}
	b.written = encoded
	return nil
}

// overwrite works on most full disks, since a note fits in the block that the last one has.
func overwrite(path string, encoded []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	info, err := f.Stat()
	if err == nil {
		padding := bytes.Repeat([]byte(" "), max(0, int(info.Size())-len(encoded)))
		_, err = f.Write(slices.Concat(encoded, padding))
	}
	return errors.Join(err, f.Close())
}

// Close takes the note away.
func (b *Notebook) Close() {
	_ = os.Remove(filepath.Join(b.dir, noteName)) // one that stays is known to be stale
	_ = b.lock.Close()
}

// ReadNote returns the note of the sensor that is running in dir, or an error that wraps [ErrNotRunning].
func ReadNote(dir string) (n Note, err error) {
	running, err := isLocked(filepath.Join(dir, lockName))
	if err != nil {
		return n, err
	}
	path := filepath.Join(dir, noteName)
	encoded, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(encoded, &n)
	}
	switch {
	case !running && err == nil:
		return Note{}, fmt.Errorf("%w in %s: process %d, started %s, left a stale note, so it crashed or was killed",
			ErrNotRunning, dir, n.PID, n.Started.Format(time.RFC3339))
	case !running:
		return Note{}, fmt.Errorf("%w in %s", ErrNotRunning, dir)
	case err != nil:
		return Note{}, fmt.Errorf("a sensor has %s, but its note is unreadable, as when it is still starting or the disk is full: %w", dir, err)
	}
	return n, nil
}

func isLocked(path string) (bool, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("%w: run this as the sensor's user", err)
	}
	defer f.Close()
	if err = syscall.Flock(int(f.Fd()), syscall.LOCK_SH|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return true, nil
	}
	return false, err
}
