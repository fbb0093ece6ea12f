package host

import (
	"io/fs"
	"path"
	"strings"
	"sync"
	"time"
)

// A File is a file, folder, link or device.
type File struct {
	Mode     fs.FileMode
	UID, GID int
	// Modified, if zero, reads as the time that the container started.
	Modified time.Time
	// Data is the content, or a link's target. Nobody may change its bytes.
	Data []byte
	// Generate, if set, makes the content each time that it is read.
	Generate func(*Host) []byte

	// origin is where the image has the file that Generate comes from.
	origin string
}

// An Image is what a machine starts as. Once a [Host] uses it, it must not change.
type Image struct {
	Facts
	Dir string
	Env []Variable

	files map[string]*File
	names map[string][]string // by folder
}

// Add puts a file at a clean absolute path, and makes the folders above it that are missing.
func (im *Image) Add(name string, f File) {
	if im.files == nil {
		im.files, im.names = map[string]*File{}, map[string][]string{}
	}
	if parent := path.Dir(name); name != "/" && im.files[name] == nil {
		if im.files[parent] == nil {
			im.Add(parent, File{Mode: fs.ModeDir | 0o755, Modified: f.Modified})
		}
		im.names[parent] = append(im.names[parent], path.Base(name))
	}
	if f.Generate != nil {
		f.origin = name
	}
	im.files[name] = &f
}

// Neutral returns a fresh copy of the plain machine that analysis runs on.
func Neutral() *Host {
	return New(neutralImage(), &Overlay{}, time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC))
}

var neutralImage = sync.OnceValue(func() *Image {
	im := &Image{
		Facts: Facts{
			Name:   "localhost",
			Kernel: Kernel{System: "Linux", Release: "6.1.0", Version: "#1 SMP", Machine: "x86_64"},
			User:   User{Name: "root", Home: "/root", Shell: "/bin/sh"},
			PID:    1, CPUs: 2, Placeholder: true,
		},
		Dir: "/app",
		Env: []Variable{{"PATH", "/usr/local/bin:/usr/bin:/bin"}, {"HOME", "/root"}, {"SHELL", "/bin/sh"}},
	}
	for _, folder := range []string{"/app", "/home", "/proc", "/root", "/usr/bin"} {
		im.Add(folder, File{Mode: fs.ModeDir | 0o755})
	}
	for _, folder := range []string{"/tmp", "/var/tmp", "/dev/shm"} {
		im.Add(folder, File{Mode: fs.ModeDir | fs.ModeSticky | 0o777})
	}
	im.Add("/bin", File{Mode: fs.ModeSymlink | 0o777, Data: []byte("usr/bin")})
	// These are there for patterns such as /bin/c?t to find.
	for name := range strings.FieldsSeq("base64 bash cat curl env id ls nc sh uname wget whoami") {
		im.Add("/usr/bin/"+name, File{Mode: 0o755})
	}
	im.Add("/etc/shadow", File{Mode: 0o600})
	im.Add("/proc/self/environ", File{Mode: 0o400})
	im.Add("/dev/null", File{Mode: fs.ModeDevice | fs.ModeCharDevice | 0o666})
	im.Add("/etc/passwd", File{Mode: 0o644, Data: []byte("root:x:0:0:root:/root:/bin/sh\n")})
	im.Add("/etc/hostname", File{Mode: 0o644, Generate: func(h *Host) []byte { return []byte(h.Name + "\n") }})
	return im
})
